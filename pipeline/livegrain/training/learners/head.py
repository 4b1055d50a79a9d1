"""The picture scorers' heads: ridge regression on embeddings, with sites and classes in balance."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

from livegrain.bursts import VectorBurst
from livegrain.messages import Floats
from livegrain.training.augment.views import Views
from livegrain.training.datasets.clips import Clip
from livegrain.training.extract.features import ClipFeatures

SERVED = "served"  # the pictures that the serving pipeline took, through the codec
_SHARES = {SERVED: 1.0, "varied": 2.0, "close": 1.0, "held": 0.4}
_PENALTY = 1e-3  # for weights that sum to 1, on embeddings whose mean square length is 1
_MAX_SERVED = 12  # of one clip; more add memory and little else


class Head(NamedTuple):
    """It reads as many of an embedding's first values as it has weights."""

    weight: Floats
    bias: float

    def score(self, embeddings: Floats) -> Floats:
        return np.asarray(embeddings[:, : len(self.weight)] @ self.weight + self.bias, np.float32)


def _joined(burst: VectorBurst) -> Floats:
    """The embeddings of its pictures, in the order of the model's."""
    return np.concatenate([*burst.embeddings.values()])


def gather(
    extracted: Sequence[ClipFeatures], views: Mapping[Clip, Views], kinds: Collection[str]
) -> dict[Clip, Views]:
    """Each clip's served embeddings, and its views of the given kinds."""
    served: dict[Clip, list[NDArray[Any]]] = {}
    for features in extracted:
        found = served.setdefault(features.clip, [])
        found += [_joined(burst) for burst in features.bursts if burst.embeddings]
    examples = {}
    for clip, found in served.items():
        own = {kind: some for kind, some in views.get(clip, {}).items() if kind in kinds}
        if found:
            own[SERVED] = np.stack(found[:: -(-len(found) // _MAX_SERVED)])
        if own:
            examples[clip] = own
    return examples


def clip_weights(clips: Sequence[Clip], counts: Sequence[int]) -> NDArray[Any]:
    """One weight for each of a clip's `counts` examples. Each class sums to a half.

    A site's say grows with the root of its clips: they share a camera, and say much the same.
    """
    at_site = Counter((clip.site, clip.is_live) for clip in clips)
    says = np.array([at_site[clip.site, clip.is_live] ** -0.5 for clip in clips])
    balanced = _balanced(says, np.array([clip.is_live for clip in clips]))
    return np.repeat(balanced / counts, counts)


def _balanced(weights: NDArray[Any], live: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(weights / np.where(live, weights[live].sum(), weights[~live].sum()) / 2)


def fit_head(examples: Mapping[Clip, Views], sizes: Sequence[int]) -> Head:
    """Scores near 1 for live and -1 for an attack, from the first runs of values of these sizes.

    Each run has an equal say, whatever its length.
    """
    values, rows, weighted, labels = sum(sizes), [], [], []
    for kind, share in _SHARES.items():
        if clips := [clip for clip in examples if kind in examples[clip]]:
            counts = [len(examples[clip][kind]) for clip in clips]
            rows += [examples[clip][kind][:, :values] for clip in clips]
            weighted.append(share * clip_weights(clips, counts))
            labels.append(np.repeat([clip.is_live and kind != "held" for clip in clips], counts))
    x, live = np.concatenate(rows), np.concatenate(labels)
    weights = _balanced(np.concatenate(weighted), live).astype(np.float32)
    # Centred and weighted in place, since Ridge would copy `x` to do it. The classes balance, so
    # the target's mean is 0 and no intercept is left to fit.
    mean, roots = weights @ x, np.sqrt(weights)
    x -= mean
    scale = (
        np.sqrt(np.einsum("ij,ij->j", x, x) * np.repeat(sizes, sizes) * len(sizes) / len(x)) + 1e-6
    )
    x /= scale
    x *= roots[:, None]
    ridge = Ridge(_PENALTY, fit_intercept=False, solver="lsqr", tol=1e-4, copy_X=False)
    weight = (ridge.fit(x, np.where(live, roots, -roots)).coef_ / scale).astype(np.float32)
    return Head(weight, -float(mean @ weight))
