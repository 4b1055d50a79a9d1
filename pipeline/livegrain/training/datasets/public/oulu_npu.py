"""OULU-NPU (Boulkenafet and others, 2017). Each printer and each display is a kind of attack."""

import re
from collections.abc import Iterator
from pathlib import Path

from livegrain.training.datasets.clips import LIVE, Clip, Split
from livegrain.training.datasets.public.layout import VIDEO, Layout, Names, exactly, numbered

_PATTERN = re.compile(
    r"/(?P<phone>[1-6])_(?P<session>[1-3])_(?P<user>[0-5]\d)_(?P<access>[1-5])" + VIDEO,
    re.IGNORECASE,
)
_LABELS = {"1": LIVE, "2": "print-1", "3": "print-2", "4": "replay-1", "5": "replay-2"}
_LAST_TRAIN_USER, _LAST_DEV_USER = 20, 35


def _read(names: Names, protocol: str) -> Iterator[Clip]:
    number, _, phone = protocol.partition(".")
    for name in names:
        user = int(name["user"])
        tested = user > _LAST_DEV_USER
        split: Split = "test" if tested else "dev" if user > _LAST_TRAIN_USER else "train"
        if number in ("1", "4") and (name["session"] == "3") != tested:
            continue
        if number in ("2", "4") and name["access"] not in ("135" if tested else "124"):
            continue
        if number in ("3", "4") and (name["phone"] == phone) != tested:
            continue
        yield Clip(
            path=Path(name.string),
            label=_LABELS[name["access"]],
            subject=name["user"],
            split=split,
            device=f"phone {name['phone']}",
            lighting=f"session {name['session']}",
        )


_PROTOCOLS = ["all", "1", "2", *numbered("3", 6), *numbered("4", 6)]
LAYOUT = Layout("oulu-npu", _PATTERN, _PROTOCOLS, exactly(4950), _read)
