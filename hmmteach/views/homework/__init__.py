"""Exercises and worksheets in a notebook, and the pages that a class is given."""

PUBLIC = {"exercises": "widgets", "worksheet": "widgets"}
