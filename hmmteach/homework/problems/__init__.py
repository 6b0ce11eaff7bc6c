"""Problem sets: their file format, their variants, and saved answers."""
