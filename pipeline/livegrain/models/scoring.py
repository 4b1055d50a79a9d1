"""From bursts to session events. `analyze` and the workers both run exactly this."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from livegrain.bursts import Burst, VectorBurst
from livegrain.messages import Floats
from livegrain.session.votes import TEXTURE
from livegrain.session.windows import Evidence, WindowScore

if TYPE_CHECKING:
    from livegrain.models.model import Model

# Session, connection, epoch and index: only bursts that differ by one in the last make a window.
Place = tuple[str, int, int, int]


def place(burst: Burst, offset: int = 0) -> Place:
    stamp = burst.stamp
    return stamp.session, stamp.connection, stamp.epoch, burst.index + offset


def window(first: VectorBurst, second: VectorBurst, frames: int) -> Floats:
    """The vectors of the window that two neighbouring bursts make: (frames, values)."""
    vectors: Floats = np.concatenate((first.vectors, second.vectors))[-frames:]
    return vectors


def vectors_only(burst: VectorBurst) -> VectorBurst:
    """What must be kept of a burst for its neighbours' windows. It holds no picture."""
    return replace(burst, pictures={}, portrait=None)


def score_bursts(
    model: "Model", bursts: Sequence[VectorBurst], neighbours: Mapping[Place, VectorBurst]
) -> list[Evidence]:
    """One piece of evidence for each burst of vectors, scored in one batch.

    A burst completes the window that ends with it, and the next one too if it came late.
    """
    batch = {place(burst): burst for burst in bursts}
    known = {**neighbours, **batch}
    pairs = []
    for number, burst in enumerate(bursts):
        if before := known.get(place(burst, -1)):
            pairs.append((number, before, burst))
        if place(burst, 1) not in batch and (after := known.get(place(burst, 1))):
            pairs.append((number, burst, after))

    windows: list[list[WindowScore]] = [[] for _ in bursts]
    if pairs:
        length = model.bundle.info.capture.features.window_frames
        stacked = np.stack([window(a, b, length) for _, a, b in pairs])
        scores = model.score_texture(stacked).tolist()
        for (number, _, last), score in zip(pairs, scores, strict=True):
            windows[number].append(
                WindowScore(last.index, last.stamp.at_s, {TEXTURE: score}, last.pictures_index)
            )

    return [
        Evidence(burst.stamp, burst.index, tuple(own), model.pictures.of(burst), burst.changed)
        for burst, own in zip(bursts, windows, strict=True)
    ]


class SessionScorer:
    """Scores one session's bursts in order, keeping what the workers keep in the broker."""

    def __init__(self, model: "Model") -> None:
        self._model = model
        self._before: dict[Place, VectorBurst] = {}

    def score(self, burst: VectorBurst, authenticated: bool) -> Evidence:
        """`authenticated` is the session's verdict just before this burst."""
        (evidence,) = score_bursts(self._model, [burst], self._before)
        self._before = {place(burst): burst}
        return evidence
