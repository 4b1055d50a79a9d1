"""Offline work on labelled footage: reading it, fitting models and measuring them."""
