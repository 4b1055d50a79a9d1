"""The context scorer: a linear head on the backbone's embedding of a wide crop."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from livegrain.errors import InputError
from livegrain.messages import Floats
from livegrain.models.backbone import PART_VALUES, Backbone, embedding_values
from livegrain.models.bundle import Arrays
from livegrain.session.votes import VoteRule
from livegrain.spec import ContextSpec


@lru_cache(maxsize=2)
def load_embedder(spec: ContextSpec, backbone_dir: Path | None) -> Backbone:
    """Shared within a process, so that every fold of a cross-validation uses one copy."""
    return Backbone(spec, backbone_dir)


class ContextScorer:
    """`arrays` holds `weight` (values,) and `bias` (1,), and may hold a glance.

    A glance is a head on the first part of the embedding alone, which costs a third as much:
    `glance_weight`, `glance_bias`, and `glance_floor`, the score that nearly no attack reached. It
    can only confirm a routine crop as plainly live. Whatever it does not confirm is scored in full.
    """

    def __init__(
        self, spec: ContextSpec, arrays: Arrays, rule: VoteRule, backbone_dir: Path | None = None
    ) -> None:
        shapes = {name: array.shape for name, array in arrays.items()}
        head = {"weight": (embedding_values(spec),), "bias": (1,)}
        glance = {"glance_weight": (PART_VALUES,), "glance_bias": (1,), "glance_floor": (1,)}
        if shapes not in (head, head | glance):
            raise InputError("the model's context head does not fit its backbone; train it again")
        self._arrays, self._rule = arrays, rule
        self._backbone = load_embedder(spec, backbone_dir)

    def score(self, crop: NDArray[Any], routine: bool = False) -> float:
        """`crop` is a wide RGB crop, or the 1-D embedding that training keeps of one."""
        parts = self._backbone.parts(crop) if crop.ndim > 1 else iter(crop.reshape(-1, PART_VALUES))
        first = next(parts)
        if routine and "glance_floor" in self._arrays:
            score = self._head("glance_", first)
            if score >= self._arrays["glance_floor"][0] and self._rule.beyond_doubt(score):
                return score
        return self._head("", np.concatenate([first, *parts]))

    def _head(self, prefix: str, values: Floats) -> float:
        # Unlike a dot product, this wakes no BLAS threads to spin after the call.
        weighted = values * self._arrays[f"{prefix}weight"]
        return float(weighted.sum() + self._arrays[f"{prefix}bias"][0])
