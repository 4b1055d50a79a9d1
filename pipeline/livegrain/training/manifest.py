"""A table of clips: `path` and `label`, and optionally who, where and which split."""

import os
from pathlib import Path

from livegrain.errors import InputError
from livegrain.training.clips import LABEL_HELP, Clip, parse_label, parse_split, squash
from livegrain.training.tables import open_table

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
    spellings: dict[str, str] = {}
    with open_table(path, COLUMNS, required=("path", "label")) as table:
        for number, row in table.rows:
            if not "".join(row).strip():
                continue
            where = f"{path}, row {number}"
            if "".join(row[table.width :]).strip():
                raise InputError(f"{where}: more cells than the header has; quote the path")
            cells = {name: row[at].strip() for name, at in table.columns.items() if at < len(row)}
            clips.append(_clip(cells, path, where, spellings))
    if not clips:
        raise InputError(f"{path}: no clips are listed under the header")
    return clips


def _clip(cells: dict[str, str], manifest: Path, where: str, spellings: dict[str, str]) -> Clip:
    def known(name: str) -> str | None:
        text = cells.get(name, "")
        if squash(text) in _NOT_KNOWN:
            return None
        # `Anna` and `anna` are one person, and must stay on one side of a split.
        return spellings.setdefault(text.casefold(), text)

    label = parse_label(cells.get("label", ""))
    if label is None:
        raise InputError(f"{where}: unknown label {cells.get('label', '')!r}; {LABEL_HELP}")
    split = parse_split(cells.get("split", ""))
    if split is None and known("split"):
        raise InputError(f"{where}: unknown split {cells['split']!r}; use train, dev or test")
    return Clip(
        path=_find(cells.get("path", ""), manifest.parent, where),
        label=label,
        subject=known("subject"),
        site=known("site"),
        split=split,
        device=known("device"),
        lighting=known("lighting"),
        dataset=manifest.stem,
    )


def _find(written: str, folder: Path, where: str) -> Path:
    if not written:
        raise InputError(f"{where}: the path is empty")
    path = folder / written.replace("\\", "/")
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        raise InputError(f"{where}: {written} not found; paths start at {folder.resolve()}")
    return path
