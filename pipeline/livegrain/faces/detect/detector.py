"""MediaPipe's two face detectors. They keep no state, so one serves every session of a thread."""

import numpy as np

from livegrain.faces.box import Box, Face
from livegrain.faces.crop import Region, rectangle_in, resample
from livegrain.faces.detect.graphs import DetectionGraph
from livegrain.faces.detect.mesh import FaceMesh
from livegrain.messages import Image
from livegrain.video import Frame

NEAR_SCALE = 3.5  # the short-range model wants a face that fills a quarter of its input or more
_MIN_SCORE = 0.5
_SHORT_RANGE_PX = 128
_FULL_RANGE_PX = 192


class FaceDetector:
    """Every method returns faces with the largest first."""

    def __init__(self) -> None:
        self._short_range = DetectionGraph("short_range", _MIN_SCORE)
        self._full_range = DetectionGraph("full_range", _MIN_SCORE)
        self.mesh = FaceMesh()

    def detect(self, frame: Frame) -> list[Face]:
        """Every face in the frame. The largest is measured as `detect_near` would measure it."""
        faces = self.scan(frame)
        if not faces:
            return _run(self._short_range, _SHORT_RANGE_PX, frame, _whole(frame))
        largest = faces[0].box
        near = self.detect_near(frame, largest)
        closer = [face for face in near if largest.distance(face.box) < 0.4]
        missed = [f for f in near if all(known.box.distance(f.box) >= 0.4 for known in faces)]
        return sorted((closer or faces)[:1] + faces[1:] + missed, key=lambda f: -f.box.side)

    def scan(self, frame: Frame) -> list[Face]:
        """The full-range model alone, which sees small faces and costs twice as much."""
        return _run(self._full_range, _FULL_RANGE_PX, frame, _whole(frame))

    def detect_near(self, frame: Frame, box: Box) -> list[Face]:
        """Faces of about the size of `box`, in the region around it."""
        region = rectangle_in(frame, box.scaled(NEAR_SCALE))
        return _run(self._short_range, _SHORT_RANGE_PX, frame, region)


def _whole(frame: Frame) -> Region:
    return Region(0, 0, frame.width, frame.height)


def _shrunk(frame: Frame, region: Region, longest_px: int) -> Image:
    shrink = longest_px / max(region.width, region.height)
    width, height = (max(2, 2 * round(side * shrink / 2)) for side in region[2:])
    # Going by way of twice the size bounds the cost, however large the frame.
    double = resample(frame, region, 2 * width, 2 * height, rough=True)
    return resample(double, _whole(double), width, height).rgb()


def _run(graph: DetectionGraph, input_px: int, frame: Frame, region: Region) -> list[Face]:
    origin = np.array(region[:2], np.float32)
    extent = np.array(region[2:], np.float32)
    faces = []
    for found in graph(_shrunk(frame, region, input_px)):
        bounds = found.location_data.relative_bounding_box
        box = Box(
            region.left + (bounds.xmin + bounds.width / 2) * region.width,
            region.top + (bounds.ymin + bounds.height / 2) * region.height,
            (bounds.width * region.width + bounds.height * region.height) / 2,
        )
        points = np.array([(p.x, p.y) for p in found.location_data.relative_keypoints], np.float32)
        faces.append(Face(box, found.score[0], origin + points * extent))
    return sorted(faces, key=lambda face: -face.box.side)
