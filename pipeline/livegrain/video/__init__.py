"""Frames in one pixel format, whether they come from a camera, a file or a picture."""

from livegrain.video.files import duration_s, read_frames
from livegrain.video.frame import MAX_PIXELS, MIN_SIDE_PX, Frame

__all__ = ["MAX_PIXELS", "MIN_SIDE_PX", "Frame", "duration_s", "read_frames"]
