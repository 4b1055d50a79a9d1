"""The picture scorers: linear heads on the backbone's embeddings of crops around the face."""

from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

import numpy as np

from livegrain.bursts import VectorBurst
from livegrain.errors import InputError
from livegrain.messages import Floats, Image
from livegrain.models.backbone import embedding_values, load_backbone, part_values
from livegrain.models.bundle import Bundle
from livegrain.session.votes import TEXTURE, Scores

GLANCE = "glance"


class PictureScorers:
    """Each scorer's arrays are `weight` (values,) and `bias` (1,).

    A bundle may also hold a glance: a head on the first layer read from its first picture, which
    costs a fraction as much. Its `floor` is the score that nearly no attack reached. It can only
    confirm routine pictures as plainly live, and then stands in for all the picture scorers.
    """

    def __init__(self, bundle: Bundle, backbone_dir: Path | None = None) -> None:
        specs, self._rule = bundle.info.capture.pictures, bundle.info.rule
        self._specs = specs
        shapes = {spec.name: {"weight": (embedding_values(spec),), "bias": (1,)} for spec in specs}
        if specs and bundle.part(GLANCE):
            shapes[GLANCE] = {"weight": (part_values(specs[0]),), "bias": (1,), "floor": (1,)}
        self._heads = {name: bundle.part(name) for name in shapes}
        for name, head in self._heads.items():
            if {part: array.shape for part, array in head.items()} != shapes[name]:
                raise InputError(
                    f"the {name} head does not fit its backbone; train the model again"
                )
        if {term.name for term in self._rule.terms} != {TEXTURE, *shapes}:
            raise InputError("the model's vote rule does not list its scorers; train it again")
        self._backbones = {spec.name: load_backbone(spec, backbone_dir) for spec in specs}

    def of(self, burst: VectorBurst) -> Scores:
        """The scores of a burst's pictures, or of their embeddings. Most bursts have neither."""
        if not burst.embeddings:
            return self.score(burst.pictures, burst.routine)
        parts = {
            s.name: iter(burst.embeddings[s.name].reshape(len(s.layers), -1)) for s in self._specs
        }
        return self._score(parts, burst.routine)

    def score(self, pictures: Mapping[str, Image], routine: bool = False) -> Scores:
        if not pictures:
            return {}
        return self._score({n: b.parts(pictures[n]) for n, b in self._backbones.items()}, routine)

    def _score(self, parts: dict[str, Iterator[Floats]], routine: bool) -> Scores:
        if routine and GLANCE in self._heads:
            name = next(iter(self._backbones))
            first = next(parts[name])
            glance = {GLANCE: self._head(GLANCE, first)}
            if glance[GLANCE] >= self._heads[GLANCE]["floor"][0] and self._rule.beyond_doubt(
                glance
            ):
                return glance
            parts[name] = chain([first], parts[name])
        return {name: self._head(name, np.concatenate([*parts[name]])) for name in self._backbones}

    def _head(self, name: str, values: Floats) -> float:
        # Unlike a dot product, this wakes no BLAS threads to spin after the call.
        head = self._heads[name]
        return float((values * head["weight"]).sum() + head["bias"][0])
