"""Following the subject from frame to frame, and finding the other faces in view."""
