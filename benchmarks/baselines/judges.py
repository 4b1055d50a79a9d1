"""What a baseline does with a session's decoded frames."""

from collections.abc import Callable
from pathlib import Path

import av
import cv2
import numpy as np

from livegrain.faces.detect.graphs import DetectionGraph

Judge = Callable[[av.VideoFrame], float | None]


class Faces:
    """MediaPipe's cheaper, short-range detector."""

    def __init__(self) -> None:
        self._graph = DetectionGraph("short_range", 0.5)

    def largest(self, rgb: np.ndarray) -> tuple[float, float, float] | None:
        """Centre x, centre y and side, in pixels."""
        found = self._graph(rgb)
        if not found:
            return None
        box = max(
            (each.location_data.relative_bounding_box for each in found), key=lambda b: b.width
        )
        height, width = rgb.shape[:2]
        return (
            (box.xmin + box.width / 2) * width,
            (box.ymin + box.height / 2) * height,
            box.width * width,
        )


def _crop(rgb: np.ndarray, face: tuple[float, float, float], scale: float) -> np.ndarray:
    height, width = rgb.shape[:2]
    side = int(min(face[2] * scale, width, height))
    left = int(np.clip(face[0] - side / 2, 0, width - side))
    top = int(np.clip(face[1] - side / 2, 0, height - side))
    return rgb[top : top + side, left : left + side]


class MiniFasNet:
    """In OpenCV, which runs it faster than ONNX Runtime. Unchecked frames are not converted."""

    def __init__(self, weights: Path, every_s: float) -> None:
        self._networks = [
            (cv2.dnn.readNet(str(weights / name)), scale)
            for name, scale in (("MiniFASNetV2.onnx", 2.7), ("MiniFASNetV1SE.onnx", 4.0))
        ]
        self._faces = Faces()
        self._every_s = every_s

    def session(self) -> Judge:
        due_s = 0.0

        def judge(frame: av.VideoFrame) -> float | None:
            nonlocal due_s
            if frame.time < due_s:
                return None
            due_s += self._every_s
            rgb = frame.to_ndarray(format="rgb24", threads=1)
            face = self._faces.largest(rgb)
            return None if face is None else self._score(rgb, face)

        return judge

    def _score(self, rgb: np.ndarray, face: tuple[float, float, float]) -> float:
        score = 0.0
        for network, scale in self._networks:
            blob = cv2.dnn.blobFromImage(_crop(rgb, face, scale), size=(80, 80), swapRB=True)
            network.setInput(blob)
            odds = np.exp(network.forward()[0])
            score += odds[1] / odds.sum() / 2
        return score


class Paper:
    """C&T-LSTM as published: every frame's features, and the LSTM on each 16 of them."""

    def __init__(self) -> None:
        import torch

        from livegrain.training.learners.network import Network

        torch.set_num_threads(1)
        self._network = Network(504, (240, 240)).eval()
        self._faces = Faces()

    def session(self) -> Judge:
        import torch

        from benchmarks.features import stock_features

        window = []

        def judge(frame: av.VideoFrame) -> float | None:
            rgb = frame.to_ndarray(format="rgb24", threads=1)
            if face := self._faces.largest(rgb):
                crop = cv2.resize(_crop(rgb, face, 1), (128, 128), interpolation=cv2.INTER_AREA)
                window.append(stock_features(crop))
            if len(window) < 16:
                return None
            with torch.inference_mode():
                logits = self._network(torch.tensor(np.array([window], np.float32)))
            window.clear()
            return float(logits[0, 1] - logits[0, 0])

        return judge


class Nothing:
    def session(self) -> Judge:
        return lambda frame: None


JUDGES: dict[str, Callable[[Path], MiniFasNet | Paper | Nothing]] = {
    "receive": lambda weights: Nothing(),
    "minifasnet": lambda weights: MiniFasNet(weights, every_s=0.5),
    "minifasnet-every-frame": lambda weights: MiniFasNet(weights, every_s=0.0),
    "paper": lambda weights: Paper(),
}
