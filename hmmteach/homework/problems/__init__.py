"""Problem sets: their file format, the kinds of question, variants, and saved answers."""
