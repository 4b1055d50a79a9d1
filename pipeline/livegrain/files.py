"""Writing a file so that an interruption leaves the old one, or none."""

import os
import secrets
from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path

from livegrain.errors import InputError


def write_whole(path: Path, data: bytes) -> None:
    """Makes the folder if need be. Raises `InputError` when the file cannot be written."""
    partial = path.parent / f".{secrets.token_hex(8)}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write the file: {error.strerror}") from error


def check_writable(path: Path, sources: Iterable[str | Path] = ()) -> None:
    """Raises `InputError` now, rather than after the long work whose result goes to `path`."""
    folder = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"{path}: cannot write the file: {folder} is no writable folder")
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: cannot write the file: it is a folder or a device")
    if path.resolve() in (Path(source).resolve() for source in sources):
        raise InputError(f"{path}: is also an input, and would be replaced; name another output")


def unused_path(path: Path) -> Path:
    """`path`, or if that is taken the first free of NAME-2, NAME-3 and so on."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(option for option in chain([path], numbered) if not option.exists())
