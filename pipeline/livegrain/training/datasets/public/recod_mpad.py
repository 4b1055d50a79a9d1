"""RECOD-MPAD (Almeida and others, 2020), shipped as frames. The split is the C&T-LSTM paper's."""

import re
from collections.abc import Iterator
from pathlib import Path

from livegrain.training.datasets.clips import LIVE, Clip
from livegrain.training.datasets.public.layout import Layout, Names, exactly

_PATTERN = re.compile(
    r"/(?:attack_)?(?P<kind>real|print1|print2|cce|hp)/(?P<device>[^/]+)/user_(?P<user>\d+)/"
    r"\d+_(?P<session>\d+)_\d+_\d+/[^/]+\.(?:jpe?g|png)$",
    re.IGNORECASE,
)
_LABELS = {
    "real": LIVE,
    "print1": "print-indoors",
    "print2": "print-outdoors",
    "cce": "replay-television",
    "hp": "replay-monitor",
}
_LAST_TRAIN_USER, _LAST_DEV_USER = 17, 30


def _read(names: Names, _: str) -> Iterator[Clip]:
    sequences = {name.string.rpartition("/")[0]: name for name in names}
    for folder, name in sequences.items():
        user = int(name["user"])
        yield Clip(
            path=Path(folder),
            label=_LABELS[name["kind"].lower()],
            subject=name["user"],
            split="test"
            if user > _LAST_DEV_USER
            else "dev"
            if user > _LAST_TRAIN_USER
            else "train",
            device=name["device"],
            lighting=f"session {int(name['session'])}",
        )


LAYOUT = Layout("recod-mpad", _PATTERN, ["all"], exactly(2250), _read)
