"""CASIA-FASD (Zhang and others, 2012). It has no development split."""

import re
from collections.abc import Iterator
from pathlib import Path

from livegrain.training.datasets.clips import LIVE, Clip, parse_split
from livegrain.training.datasets.public.layout import VIDEO, Layout, Names, exactly

_PATTERN = re.compile(
    r"/(?P<split>train|test)_release/(?P<folder>\d+)/(?:(?P<number>[1-8])|HR_(?P<high>[1-4]))"
    + VIDEO,
    re.IGNORECASE,
)
_LABELS = (LIVE, "warped-photo", "cut-photo", "replay")
_QUALITIES = ("low", "normal", "high")
_KINDS = {"warped": "warped-photo", "cut": "cut-photo", "video": "replay"}
_TRAIN_SUBJECTS = 20  # the test folders count from 1 again, but are other people


def _read(names: Names, protocol: str) -> Iterator[Clip]:
    for name in names:
        if name["high"]:
            label, quality = _LABELS[int(name["high"]) - 1], "high"
        else:
            number = int(name["number"])
            label, quality = _LABELS[(number - 1) // 2], _QUALITIES[number % 2]
        if protocol in _QUALITIES and quality != protocol:
            continue
        if protocol in _KINDS and label not in (LIVE, _KINDS[protocol]):
            continue
        split = parse_split(name["split"])
        yield Clip(
            path=Path(name.string),
            label=label,
            subject=str(int(name["folder"]) + (_TRAIN_SUBJECTS if split == "test" else 0)),
            split=split,
            device=f"{quality} quality",
        )


LAYOUT = Layout("casia-fasd", _PATTERN, ["all", *_QUALITIES, *_KINDS], exactly(600), _read)
