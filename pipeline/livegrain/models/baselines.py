"""The classifiers of Chingovska, Anjos and Marcel (2012), from plain arrays.

They judge single frames. A window's score is the mean of its frames' scores.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from livegrain.messages import Floats
from livegrain.models.bundle import Arrays, Classifier


class BaselineScorer:
    def __init__(self, classifier: Classifier, arrays: Arrays) -> None:
        self._arrays = arrays
        self._score = {"chi-square": self._chi_square, "lda": self._lda, "svm": self._svm}[
            classifier
        ]
        if classifier == "svm":
            self._squared_lengths = np.square(arrays["vectors"]).sum(axis=1)

    def __call__(self, windows: Floats) -> Floats:
        frames = windows.reshape(-1, windows.shape[2])
        scores: Floats = self._score(frames).reshape(windows.shape[:2]).mean(axis=1)
        return scores

    def _chi_square(self, frames: Floats) -> NDArray[Any]:
        """Minus the distance to the mean live histogram. A bin that is empty in both counts 0."""
        reference = self._arrays["reference"]
        terms = np.square(frames - reference) / np.maximum(frames + reference, np.float32(1e-30))
        return np.asarray(-terms.sum(axis=1))

    def _lda(self, frames: Floats) -> NDArray[Any]:
        arrays = self._arrays
        return np.add((frames - arrays["centre"]) @ arrays["weights"], arrays["bias"])

    def _svm(self, frames: Floats) -> NDArray[Any]:
        arrays = self._arrays
        scaled = frames * arrays["scale"] + arrays["offset"]
        distances = np.square(scaled).sum(axis=1, keepdims=True) + self._squared_lengths
        distances -= 2 * scaled @ arrays["vectors"].T
        return np.add(np.exp(-arrays["gamma"] * distances) @ arrays["weights"], arrays["bias"])
