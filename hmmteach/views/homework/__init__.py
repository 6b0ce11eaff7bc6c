"""Exercises and worksheets in a notebook, and how a problem and its feedback are laid out."""

PUBLIC = {"exercises": "exercises", "progress": "progress", "worksheet": "worksheet"}
