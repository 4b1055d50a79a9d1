"""Replay-Attack (Chingovska, Anjos and Marcel, 2012)."""

import re
from collections.abc import Iterator
from pathlib import Path

from livegrain.training.datasets.clips import LIVE, Clip, parse_split
from livegrain.training.datasets.public.layout import VIDEO, Layout, Names, exactly

_PATTERN = re.compile(
    r"/(?P<split>train|devel|test)/(?:real/|attack/(?:fixed|hand)/)?"
    r"(?:attack_(?P<display>print|mobile|highdef)_)?client(?P<client>\d+)_session\d+_[a-z]+_"
    r"(?P<purpose>authenticate|enroll|photo|video)_(?P<light>adverse|controlled)(?:_\d)?" + VIDEO,
    re.IGNORECASE,
)
_PHOTOS, _VIDEOS = {"mobile-photo", "highdef-photo"}, {"mobile-video", "highdef-video"}
_KINDS = {
    "grandtest": {"print"} | _PHOTOS | _VIDEOS,
    "print": {"print"},
    "mobile": {"mobile-photo", "mobile-video"},
    "highdef": {"highdef-photo", "highdef-video"},
    "photo": {"print"} | _PHOTOS,
    "video": _VIDEOS,
    "digitalphoto": _PHOTOS,
}


def _read(names: Names, protocol: str) -> Iterator[Clip]:
    for name in names:
        display, purpose = (name["display"] or "").lower(), name["purpose"].lower()
        # Enrolment clips are for face recognition, and belong to no kind.
        label = "print" if display == "print" else f"{display}-{purpose}"
        if purpose == "authenticate" or label in _KINDS[protocol]:
            yield Clip(
                path=Path(name.string),
                label=LIVE if purpose == "authenticate" else label,
                subject=name["client"],
                split=parse_split(name["split"]),
                lighting=name["light"].lower(),
            )


LAYOUT = Layout("replay-attack", _PATTERN, list(_KINDS), exactly(1200), _read)
