"""Starting MediaPipe's graphs. Its import takes a second, so it waits until one is needed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cv2
import numpy as np


def start_graph(solution: str, name: str, **options: object) -> Any:
    """`mediapipe.solutions.<solution>.<name>(**options)`, warmed up."""
    # OpenCV's thread pool costs more than it saves on images this small.
    cv2.setNumThreads(1)
    with _native_log_muted():
        import mediapipe

        graph = getattr(getattr(mediapipe.solutions, solution), name)(**options)
        graph.process(np.zeros((128, 128, 3), np.uint8))
    return graph


@contextmanager
def _native_log_muted() -> Iterator[None]:
    """MediaPipe's C++ start-up notes go straight to the descriptor, and it has no switch."""
    sys.stderr.flush()
    saved = os.dup(2)
    sink = os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(sink, 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(sink)
