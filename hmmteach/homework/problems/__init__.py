"""Problem sets: their file format, their variants, and saved answers.

`problemset.py` reads a file into `Problem`s. A `Dealer` draws a `Variant` of a problem for each
student. An `Exercise` is a problem with one variant: it gives the sheet, marks and solution.
"""
