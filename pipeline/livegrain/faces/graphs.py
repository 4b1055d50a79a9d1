"""Starting MediaPipe's graphs. Its import takes a second, so it waits until one is needed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, Literal

import cv2
import numpy as np


def start_detection(model: Literal["short_range", "full_range"], min_score: float) -> Any:
    """MediaPipe's `FaceDetection`, warmed up, and run on its caller's thread.

    With its own threads the caller would wait on the scheduler at every step of the graph.
    """
    # OpenCV's thread pool costs more than it saves on images this small.
    cv2.setNumThreads(1)
    with _native_log_muted():
        from mediapipe.framework.calculator_pb2 import CalculatorGraphConfig
        from mediapipe.modules.face_detection.face_detection_pb2 import FaceDetectionOptions
        from mediapipe.python.solution_base import SolutionBase

        path = files("mediapipe.modules.face_detection") / f"face_detection_{model}_cpu.binarypb"
        config = CalculatorGraphConfig.FromString(path.read_bytes())
        config.executor.add(type="ApplicationThreadExecutor")
        options = FaceDetectionOptions(min_score_thresh=min_score)
        graph = SolutionBase(graph_config=config, graph_options=options, outputs=["detections"])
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
