"""Starting MediaPipe's graphs. Its import takes a second, so it waits until one is needed."""

import itertools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np

from livegrain.messages import Image


class DetectionGraph:
    """MediaPipe's face detection, warmed up, and run on its caller's thread.

    With its own threads the caller would wait on the scheduler at every step of the graph.
    MediaPipe's `solutions` wrapper is left out, because it builds a class on every call.
    """

    def __init__(self, model: Literal["short_range", "full_range"], min_score: float) -> None:
        # OpenCV's thread pool costs more than it saves on images this small.
        cv2.setNumThreads(1)
        with _native_log_muted():
            from mediapipe import python as framework
            from mediapipe.framework.calculator_pb2 import CalculatorGraphConfig
            from mediapipe.framework.formats import detection_pb2  # noqa: F401 (to be parsed)
            from mediapipe.modules.face_detection.face_detection_pb2 import FaceDetectionOptions
            from mediapipe.python import packet_creator, packet_getter

            site = metadata.distribution("mediapipe").locate_file("")
            framework.resource_util.set_resource_dir(str(site))
            path = site / f"mediapipe/modules/face_detection/face_detection_{model}_cpu.binarypb"
            config = CalculatorGraphConfig.FromString(Path(str(path)).read_bytes())
            config.executor.add(type="ApplicationThreadExecutor")
            del config.graph_options[:]
            config.graph_options.add().Pack(FaceDetectionOptions(min_score_thresh=min_score))
            self._pack = partial(
                packet_creator.create_image_frame, image_format=framework.ImageFormat.SRGB
            )
            self._found: list[Any] = []
            self._times = itertools.count()
            self._graph = framework.CalculatorGraph(graph_config=config)
            found = self._found
            self._graph.observe_output_stream(
                "detections", lambda _, packet: found.extend(packet_getter.get_proto_list(packet))
            )
            self._graph.start_run()
            self(np.zeros((128, 128, 3), np.uint8))

    def __call__(self, rgb: Image) -> list[Any]:
        """MediaPipe's `Detection` for each face."""
        self._found.clear()
        self._graph.add_packet_to_input_stream("image", self._pack(rgb).at(next(self._times)))
        self._graph.wait_until_idle()
        return self._found.copy()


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
