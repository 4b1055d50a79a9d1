"""Footage sorted into folders: `[SITE/][SPLIT/]LABEL/[SUBJECT/]file`."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from livegrain.errors import InputError
from livegrain.training.datasets.clips import ATTACK, LIVE, Clip, parse_label, parse_split
from livegrain.video.stills import SUFFIXES

VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".y4m"}
VIDEO_SUFFIXES |= {".3gp", ".flv", ".ogv", ".mts", ".m2ts", ".ts"}
STILL_SUFFIXES = {*SUFFIXES, ".tif", ".tiff"}  # a TIFF is reported as unreadable, not passed over
FOOTAGE_SUFFIXES = VIDEO_SUFFIXES | STILL_SUFFIXES


def footage_under(root: Path) -> list[Path]:
    """Every video and still, sorted. Links are followed; hidden files and folders are not."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    files: list[Path] = []
    seen = set()
    for folder, children, names in os.walk(root, onerror=refuse, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen:
            children.clear()
            continue
        seen.add(real)
        children[:] = sorted(c for c in children if not c.startswith((".", "__MACOSX", "@eaDir")))
        parent = Path(folder)
        files += [
            parent / name
            for name in sorted(names)
            if name[0] != "." and name[name.rfind(".") :].lower() in FOOTAGE_SUFFIXES
        ]
    return files


def read_label_folders(root: Path, files: Sequence[Path]) -> list[Clip]:
    by_folder: dict[Path, Clip] = {}
    for file in files:
        if file.parent not in by_folder:
            by_folder[file.parent] = _describe(root, file)
    # One folder above every label is the top folder of an archive, not a site.
    sited = len({clip.site for clip in by_folder.values()}) > 1
    clips = [msgspec.structs.replace(by_folder[file.parent], path=file) for file in files]
    return clips if sited else [msgspec.structs.replace(clip, site=None) for clip in clips]


def _describe(root: Path, file: Path) -> Clip:
    parts = file.parent.relative_to(root).parts
    split = next(filter(None, map(parse_split, parts)), None)
    parts = tuple(part for part in parts if not parse_split(part))
    labels = {at: label for at, part in enumerate(parts) if (label := parse_label(part))}
    if not labels:
        raise InputError(
            f"{file}: no folder between it and {root} is a label; name folders live (or real), "
            "attack (or fake, spoof), print, replay, mask or attack-KIND, or give a manifest"
        )
    if LIVE in labels.values() and len(set(labels.values())) > 1:
        raise InputError(f"{file.parent}: its folders say both live and attack; rename one")
    below = [part for at, part in enumerate(parts) if at > min(labels) and at not in labels]
    return Clip(
        path=file,
        label=next((label for label in reversed(labels.values()) if label != ATTACK), ATTACK),
        subject=below[0].casefold() if below else None,
        site="/".join(parts[: min(labels)]).casefold() or None,
        split=split,
        dataset=root.resolve().name,
    )
