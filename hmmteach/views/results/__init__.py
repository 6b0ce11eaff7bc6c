"""Displays of what the core returns, and worked solutions."""
