"""Telling whether two faces are the same person's."""
