"""Spoof in the Wild (Liu, Jourabloo and Liu, 2018); not SiW-M. It has no development split."""

import re
from collections.abc import Iterator
from pathlib import Path

from livegrain.training.datasets.clips import LIVE, Clip, parse_split
from livegrain.training.datasets.public.layout import VIDEO, Layout, Names, numbered

_PATTERN = re.compile(
    r"/(?P<split>train|test)/(?:live|spoof)/\d+/"
    r"(?P<subject>\d{3})[-_](?P<sensor>\d)[-_](?P<type>[1-3])[-_](?P<medium>\d)[-_]\d" + VIDEO,
    re.IGNORECASE,
)
_PRINT, _REPLAY = "2", "3"
_PROTOCOL_1_FRAMES = 60


def _uses_attack(name: re.Match[str], protocol: str, tested: bool) -> bool:
    number, _, fold = protocol.partition(".")
    if number == "2":
        return name["type"] == _REPLAY and (name["medium"] == fold) == tested
    if number == "3":
        return (name["type"] == (_REPLAY if fold == "1" else _PRINT)) == tested
    return True


def _read(names: Names, protocol: str) -> Iterator[Clip]:
    for name in names:
        split = parse_split(name["split"])
        label = {_PRINT: "print", _REPLAY: f"replay-{name['medium']}"}.get(name["type"], LIVE)
        if label == LIVE or _uses_attack(name, protocol, split == "test"):
            yield Clip(
                path=Path(name.string),
                label=label,
                subject=name["subject"],
                split=split,
                device=f"sensor {name['sensor']}",
                max_frames=_PROTOCOL_1_FRAMES if (protocol, split) == ("1", "train") else None,
            )


# Published counts of its videos differ.
LAYOUT = Layout(
    "siw", _PATTERN, ["all", "1", *numbered("2", 4), *numbered("3", 2)], range(4450, 4481), _read
)
