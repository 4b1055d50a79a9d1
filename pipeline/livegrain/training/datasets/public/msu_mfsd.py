"""MSU-MFSD (Wen, Han and Jain, 2015), the public release of 35 people."""

import re
from collections.abc import Iterator
from pathlib import Path

from livegrain.training.datasets.clips import LIVE, Clip
from livegrain.training.datasets.public.layout import VIDEO, Layout, Names, exactly

_PATTERN = re.compile(
    r"/(?:real|attack)_client(?P<client>\d+)_(?P<camera>android|laptop)_SD_"
    r"(?:(?P<kind>ipad_video|iphone_video|printed_photo)_)?scene01" + VIDEO,
    re.IGNORECASE,
)
_LABELS = {
    "": LIVE,
    "ipad_video": "replay-ipad",
    "iphone_video": "replay-iphone",
    "printed_photo": "print",
}
_TRAIN_CLIENTS = {2, 3, 5, 6, 7, 8, 9, 11, 12, 21, 22, 34, 53, 54, 55}


def _read(names: Names, _: str) -> Iterator[Clip]:
    for name in names:
        yield Clip(
            path=Path(name.string),
            label=_LABELS[(name["kind"] or "").lower()],
            subject=name["client"],
            split="train" if int(name["client"]) in _TRAIN_CLIENTS else "test",
            device=name["camera"].lower(),
        )


LAYOUT = Layout("msu-mfsd", _PATTERN, ["all"], exactly(280), _read)
