"""Whether the face in view is still the one that has been followed."""
