"""Deciding whether a picture can be judged, and what to tell the person if not."""
