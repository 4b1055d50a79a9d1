"""NUAA Imposter (Tan and others, 2010), the raw edition. Each picture is a presentation.

Its own split has the same people on both sides.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from livegrain.training.datasets.clips import LIVE, Clip, Split
from livegrain.training.datasets.public.layout import Layout, Names, exactly

_PICTURE = r"(?P<picture>(?P<id>\d{4})_\d\d_\d\d_(?P<session>\d\d)_\d+)"
_PATTERN = re.compile(rf"/(?P<kind>client|imposter)raw/\d+/{_PICTURE}\.jpe?g$", re.IGNORECASE)


def _listed(folder: str, kind: str) -> dict[str, Split]:
    """The split of each picture in the dataset's lists. The two classes share picture names."""
    found: dict[str, Split] = {}
    splits: tuple[Split, ...] = ("train", "test")
    for split in splits:
        path = Path(folder, f"{kind}_{split}_raw.txt")
        if path.is_file():
            for line in re.finditer(_PICTURE, path.read_text("latin-1")):
                found[line["picture"]] = split
    return found


def _read(names: Names, _: str) -> Iterator[Clip]:
    listed = cache(_listed)
    for name in names:
        kind = name["kind"].lower()
        by_session: Split = "train" if name["session"] in ("01", "02") else "test"
        yield Clip(
            path=Path(name.string),
            label=LIVE if kind == "client" else "print",
            subject=name["id"],
            split=listed(name.string[: name.start()], kind).get(name["picture"], by_session),
            lighting=f"session {int(name['session'])}",
        )


LAYOUT = Layout("nuaa", _PATTERN, ["all"], exactly(12614), _read)
