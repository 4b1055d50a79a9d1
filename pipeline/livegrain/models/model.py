"""A bundle made ready to score. Scores are like log-odds: higher means live."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from livegrain.errors import InputError
from livegrain.messages import Floats
from livegrain.models.baselines import BaselineScorer
from livegrain.models.bundle import Arrays, Bundle, Classifier, read_bundle
from livegrain.models.lstm import LstmScorer
from livegrain.models.pictures import PictureScorers
from livegrain.session.votes import TEXTURE

# Bounds the scorers' working memory, whatever the caller passes.
_BATCH_WINDOWS = 64


def texture_scorer(classifier: Classifier, arrays: Arrays) -> Callable[[Floats], Floats]:
    """The function from windows (batch, frames, values) to scores (batch,)."""
    return LstmScorer(arrays) if classifier == "lstm" else BaselineScorer(classifier, arrays)


class Model:
    def __init__(self, bundle: Bundle, backbone_dir: Path | None = None) -> None:
        self.bundle = bundle
        capture = bundle.info.capture
        try:
            self._texture = texture_scorer(bundle.info.classifier, bundle.part(TEXTURE))
            # Warms the scorer up, and shows that the arrays fit the feature spec.
            shape = (1, capture.features.window_frames, capture.features.values)
            self._texture(np.zeros(shape, np.float32))
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"model {bundle.version}: its weights do not fit its description; train it again"
            ) from error
        self.pictures = PictureScorers(bundle, backbone_dir)

    def score_texture(self, windows: Floats) -> Floats:
        """float32 (batch, frames, values) to (batch,)."""
        scores = np.empty(len(windows), np.float32)
        for start in range(0, len(windows), _BATCH_WINDOWS):
            batch = slice(start, start + _BATCH_WINDOWS)
            scores[batch] = self._texture(windows[batch])
        return scores


def load_model(source: str | Path | Bundle = "default", backbone_dir: Path | None = None) -> Model:
    """`source` is a shipped model's name, a bundle's path, or a bundle."""
    return Model(source if isinstance(source, Bundle) else read_bundle(source), backbone_dir)
