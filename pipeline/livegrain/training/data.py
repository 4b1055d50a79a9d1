"""From the DATA that a user names to one checked list of clips."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from livegrain.errors import InputError
from livegrain.training.datasets.clips import LIVE, Clip, squash
from livegrain.training.datasets.folders import FOOTAGE_SUFFIXES, footage_under, read_label_folders
from livegrain.training.datasets.manifest import read_manifest
from livegrain.training.datasets.public import recognise
from livegrain.training.datasets.public.layout import Layout, Names
from livegrain.training.datasets.splits import refuse_leaks

log = logging.getLogger(__name__)


def load_clips(
    sources: Sequence[str | Path], protocol: str | None = None, hold_out: str | None = None
) -> list[Clip]:
    """Combines manifests, folders with a subfolder per label, and public datasets.

    `protocol` is one for every public dataset, or `NAME=PROTOCOL,...`. With `hold_out`, all of
    that dataset or site is the test split, and all the rest is for training.
    """
    (_, clips), *others = (found := load_protocol(sources, protocol, hold_out)).items()
    if others:
        raise InputError(f"protocol {protocol} has folds; name one of {', '.join(found)}")
    return clips


def load_protocol(
    sources: Sequence[str | Path], protocol: str | None = None, hold_out: str | None = None
) -> dict[str, list[Clip]]:
    """As `load_clips`, by fold. Data with no folds has the one key ""."""
    own: list[Clip] = []
    public: dict[str, tuple[Layout, Names]] = {}
    for source in map(Path, sources):
        if not os.path.isdir(source):  # noqa: PTH112 (Path.is_dir raises for too long a name)
            own += _named_apart(_read_file(source), source, own)
        elif (source / "manifest.csv").is_file():
            own += _named_apart(read_manifest(source / "manifest.csv"), source, own)
        elif not (files := footage_under(source)):
            raise InputError(f"{source}: no videos or stills in this folder")
        elif found := recognise(source, files):
            for layout, names in found:
                _, earlier = public.get(layout.name, (layout, []))
                public[layout.name] = layout, [*earlier, *names]
        else:
            own += _named_apart(read_label_folders(source, files), source, own)
    own = _once_each(own)
    if hold_out is None:
        # A public dataset's split is its own affair: NUAA's has the same people on both sides.
        refuse_leaks(own)
    folds = _public_folds(list(public.values()), protocol)
    if hold_out is None:
        return {name: own + clips for name, clips in folds.items()}
    return {name: _held_out(own + clips, hold_out) for name, clips in folds.items()}


def describe(clips: Sequence[Clip]) -> str:
    """Such as `12 clips (8 live, 4 print), 3 subjects, 2 sites`."""
    labels = Counter(clip.label for clip in clips)
    ordered = sorted(labels, key=lambda label: (label != LIVE, label))
    parts = [f"{counted(len(clips), 'clip')} ({', '.join(f'{labels[k]} {k}' for k in ordered)})"]
    for field in ("subject", "site"):
        if known := {getattr(clip, field) for clip in clips} - {None}:
            parts.append(counted(len(known), field))
    return ", ".join(parts)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _read_file(path: Path) -> list[Clip]:
    if path.suffix.lower() in FOOTAGE_SUFFIXES:
        raise InputError(f"{path}: one clip has no label; give a manifest or a folder of labels")
    return read_manifest(path)


def _named_apart(clips: list[Clip], source: Path, earlier: list[Clip]) -> list[Clip]:
    """Two files called `manifest.csv` are two datasets."""
    name = clips[0].dataset
    if name == "manifest":
        name = (source if source.is_dir() else source.parent).resolve().name
    if any(clip.dataset == name for clip in earlier):
        name = str(source)
    return [replace(clip, dataset=name) for clip in clips]


def _once_each(clips: list[Clip]) -> list[Clip]:
    first: dict[tuple[int, int], Clip] = {}
    for clip in clips:
        try:
            status = clip.path.stat()
        except OSError as error:
            raise InputError(f"{clip.path}: {error.strerror}") from None
        twin = first.setdefault((status.st_dev, status.st_ino), clip)
        for field in ("label", "split", "subject", "site"):
            if (one := getattr(twin, field)) != (other := getattr(clip, field)):
                raise InputError(f"{clip.path} is listed twice, with {field} {one} and {other}")
    if len(first) < len(clips):
        log.warning("left out %s listed before", counted(len(clips) - len(first), "clip"))
    return list(first.values())


def _public_folds(
    public: list[tuple[Layout, Names]], protocol: str | None
) -> dict[str, list[Clip]]:
    if protocol is not None and not public:
        raise InputError("a protocol needs a public dataset, and none was recognised in the data")
    asked = {squash(layout.name): protocol for layout, _ in public}
    if protocol is not None and "=" in protocol:
        asked = dict.fromkeys(asked)
        for name, _, value in (pair.partition("=") for pair in protocol.split(",")):
            if squash(name) not in asked:
                known = ", ".join(layout.name for layout, _ in public)
                raise InputError(f"the protocol names {name!r}, but the datasets are {known}")
            asked[squash(name)] = value
    folds: dict[str, list[Clip]] = {"": []}
    for layout, names in public:
        wanted = layout.folds(asked[squash(layout.name)])
        if len(wanted) > 1 and len(folds) > 1:
            raise InputError(f"two protocols have folds; name one fold, such as {wanted[0]}")
        folds = {
            (fold if len(wanted) > 1 else name): clips + _read_public(layout, names, fold)
            for name, clips in folds.items()
            for fold in wanted
        }
    return folds


def _read_public(layout: Layout, names: Names, protocol: str) -> list[Clip]:
    clips = {
        clip.path: replace(clip, dataset=layout.name, subject=f"{layout.name}/{clip.subject}")
        for clip in layout.read(names, protocol)
    }
    if not clips:
        raise InputError(f"this copy of {layout.name} has no clips of protocol {protocol}")
    return list(clips.values())


def _held_out(clips: list[Clip], name: str) -> list[Clip]:
    held = [squash(name) in (squash(c.dataset or "-"), squash(c.site or "-")) for c in clips]
    if not squash(name) or not any(held):
        known = sorted({n for clip in clips for n in (clip.dataset, clip.site) if n})
        raise InputError(f"no dataset or site is called {name!r}; there are {', '.join(known)}")
    if all(held):
        raise InputError(f"holding out {name} leaves nothing to train on; add other data")
    clips = [replace(c, split="test" if h else None) for c, h in zip(clips, held, strict=True)]
    refuse_leaks(clips)
    return clips
