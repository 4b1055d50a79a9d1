"""One clip's vectors, and the windows that they make."""

from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from livegrain.bursts import Measured, VectorBurst
from livegrain.messages import Floats
from livegrain.models.scoring import place, window
from livegrain.spec import FeatureSpec
from livegrain.training.datasets.clips import Clip
from livegrain.video.codec import CodecChoice


class ClipFeatures(msgspec.Struct, frozen=True):
    """Bursts hold vectors and, where the model has picture scorers, embeddings."""

    clip: Clip
    codec: CodecChoice
    digest: str  # of the clip's content
    observations: list[Measured]
    error: str | None = None  # why the clip could not be read

    @property
    def bursts(self) -> list[VectorBurst]:
        return [seen for seen in self.observations if isinstance(seen, VectorBurst)]

    @property
    def pairs(self) -> list[tuple[VectorBurst, VectorBurst]]:
        """The two bursts of each window."""
        bursts = {place(burst): burst for burst in self.bursts}
        return [(bursts[place(b, -1)], b) for b in bursts.values() if place(b, -1) in bursts]

    def windows(self, spec: FeatureSpec) -> Floats:
        """(windows, frames, values)."""
        return Windows([self], spec).at(range(len(self.pairs)))


class Windows:
    """The windows of many clips. They overlap, so they are put together only when asked for."""

    def __init__(self, extracted: Sequence[ClipFeatures], spec: FeatureSpec) -> None:
        self.spec = spec
        found = [(pair, features.clip.is_live) for features in extracted for pair in features.pairs]
        self._pairs = [pair for pair, _ in found]
        self.live = np.array([live for _, live in found], bool)

    def __len__(self) -> int:
        return len(self._pairs)

    def at(self, indexes: Iterable[int]) -> Floats:
        """float32 (indexes, frames, values)."""
        length = self.spec.window_frames
        windows = [window(*self._pairs[index], length) for index in indexes]
        return np.array(windows, np.float32).reshape(-1, length, self.spec.values)

    def batches(self, size: int = 64) -> Iterable[Floats]:
        """Every window, in order."""
        return (self.at(range(len(self))[at : at + size]) for at in range(0, len(self), size))
