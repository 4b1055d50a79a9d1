"""Judging a recording with the code that judges a live session."""
