"""Judging one answer: reading it, allowing for rounding, and naming the mistake."""
