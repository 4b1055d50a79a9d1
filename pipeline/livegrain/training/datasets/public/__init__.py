"""Public datasets, recognised by their file names. Users bring their own copy."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from livegrain.errors import InputError
from livegrain.training.datasets.public import (
    casia_fasd,
    msu_mfsd,
    nuaa,
    oulu_npu,
    recod_mpad,
    replay_attack,
    siw,
)
from livegrain.training.datasets.public.layout import Layout

LAYOUTS = [
    module.LAYOUT
    for module in (replay_attack, oulu_npu, siw, recod_mpad, casia_fasd, nuaa, msu_mfsd)
]
log = logging.getLogger(__name__)


def recognise(root: Path, files: Sequence[Path]) -> list[tuple[Layout, list[re.Match[str]]]]:
    """The datasets under `root`, with the names that fit each. Empty for the user's own folder."""
    # Whole paths, so that a user may name a folder inside the dataset.
    names = [file.absolute().as_posix() for file in files]
    found = [
        (layout, matches)
        for layout in LAYOUTS
        if (matches := list(filter(None, map(layout.pattern.search, names))))
    ]
    fitting = {match.string for _, matches in found for match in matches}
    # Frames that someone extracted beside the videos do not count against a dataset of videos.
    suffixes = {name.rpartition(".")[2] for name in fitting}
    strays = [n for n in names if n not in fitting and n.rpartition(".")[2] in suffixes]
    if len(strays) >= len(fitting):
        return []
    if strays:
        log.warning("%s: left out %d with foreign names, such as %s", root, len(strays), strays[0])
    for layout, matches in found:
        _check_count(root, layout, matches)
    return found


def _check_count(root: Path, layout: Layout, matches: list[re.Match[str]]) -> None:
    count = len({clip.path for clip in layout.read(matches, layout.protocols[0])})
    if not count:
        raise InputError(f"{root}: looks like {layout.name}, but holds none of its test material")
    if count not in layout.expected_clips:
        expected = layout.expected_clips
        usual = f"{expected[0]} to {expected[-1]}" if len(expected) > 1 else expected[0]
        log.warning("%s: found %d clips of %s, which has %s", root, count, layout.name, usual)
