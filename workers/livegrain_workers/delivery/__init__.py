"""Carrying a session's changes to whoever follows it."""
