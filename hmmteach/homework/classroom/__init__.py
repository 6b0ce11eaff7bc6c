"""A class: rosters in, worksheets out; submissions in, marks out."""
