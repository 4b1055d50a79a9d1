"""A table of clips: `path` and `label`, and optionally who, where and which split."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from livegrain.errors import InputError
from livegrain.training.datasets.clips import (
    LABEL_HELP,
    Clip,
    fold_case,
    parse_label,
    parse_split,
    squash,
)
from livegrain.training.datasets.tables import from_text, is_blank, open_table

COLUMNS = {
    "path": ("path", "filepath", "videopath", "file", "filename", "video", "clip"),
    "label": ("label", "class"),
    "subject": ("subject", "subjectid", "person", "personid"),
    "site": ("site", "siteid"),
    "split": ("split",),
    "device": ("device", "camera"),
    "lighting": ("lighting", "light"),
}
_NOT_KNOWN = {"", "unknown", "na", "none", "null", "nan"}


def read_manifest(path: Path) -> list[Clip]:
    """Relative paths start at the manifest's folder."""
    clips = []
    reader = _RowReader(path)
    with open_table(path, COLUMNS, required=("path", "label")) as table:
        for number, row in table.rows:
            if is_blank(row):
                continue
            try:
                if not is_blank(row[table.width :]):
                    raise InputError("more cells than the header has; quote the path")
                cells = {name: row[at] for name, at in table.columns.items() if at < len(row)}
                clips.append(reader.clip({name: from_text(c.strip()) for name, c in cells.items()}))
            except InputError as error:
                raise InputError(f"{path}, row {number}: {error}") from None
    if not clips:
        raise InputError(f"{path}: no clips are listed under the header")
    return clips


class _RowReader:
    def __init__(self, manifest: Path) -> None:
        self._manifest = manifest
        self._spellings: dict[tuple[str, str], str] = {}
        self._listings: dict[Path, dict[str, list[str]]] = {}
        self._windows_folder: tuple[str, ...] | None = None

    def clip(self, cells: dict[str, str]) -> Clip:
        def known(name: str) -> str | None:
            text = cells.get(name, "")
            if squash(text) in _NOT_KNOWN:
                return None
            # `Anna` and `anna` are one person, and must stay on one side of a split.
            return self._spellings.setdefault((name, " ".join(fold_case(text).split())), text)

        label = parse_label(cells.get("label", ""))
        if label is None:
            raise InputError(f"unknown label {cells.get('label', '')!r}; {LABEL_HELP}")
        split = parse_split(cells.get("split", ""))
        if split is None and known("split"):
            raise InputError(f"unknown split {cells['split']!r}; use train, dev or test")
        return Clip(
            path=self._find(cells.get("path", "")),
            label=label,
            subject=known("subject"),
            site=known("site"),
            split=split,
            device=known("device"),
            lighting=known("lighting"),
            dataset=self._manifest.stem,
        )

    def _find(self, written: str) -> Path:
        if not written:
            raise InputError("the path is empty")
        folder = self._manifest.parent
        if os.path.exists(folder / written):  # noqa: PTH110 (Path.exists raises for a long name)
            return folder / written
        windows = PureWindowsPath(written)
        if windows.drive:
            path = self._moved(windows.parts)
        else:
            path = self._in_any_case(Path(written.replace("\\", "/")).parts)
        if path is None:
            raise InputError(f"{written} not found; paths start at {folder.resolve()}")
        return path

    def _moved(self, parts: tuple[str, ...]) -> Path | None:
        """Finds `C:\\data\\live\\a.mp4` after `data` was copied here with its manifest.

        The first such row shows which folder that was. Later rows must agree, so that a missing
        file is never mistaken for another of the same name.
        """
        folded = tuple(map(fold_case, parts))
        for cut in range(1, len(parts)):
            if self._windows_folder in (None, folded[:cut]) and (
                path := self._in_any_case(parts[cut:])
            ):
                self._windows_folder = folded[:cut]
                return path
        return None

    def _in_any_case(self, parts: Sequence[str]) -> Path | None:
        """As Windows and macOS find files. None where there is no such file, or several."""
        path = self._manifest.parent
        for part in parts:
            names = [part] if os.path.exists(path / part) else self._named(path, part)  # noqa: PTH110
            if len(names) != 1:
                return None
            path /= names[0]
        return path

    def _named(self, folder: Path, name: str) -> list[str]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            with suppress(OSError, ValueError):
                for child in folder.iterdir():
                    listing.setdefault(fold_case(child.name), []).append(child.name)
        return self._listings[folder].get(fold_case(name), [])
