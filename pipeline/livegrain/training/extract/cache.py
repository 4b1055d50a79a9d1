"""Extracted vectors on disk, found by the clip's content. No picture is ever stored.

The key covers the source of the code that makes vectors, so an upgrade cannot serve old ones.
Entries are written whole, and one that cannot be read is made again.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import platformdirs
from numpy.typing import NDArray

from livegrain import messages
from livegrain.bursts import Measured, VectorBurst
from livegrain.errors import InputError, SetupError
from livegrain.files import write_whole
from livegrain.messages import FaceStatus
from livegrain.training.datasets.clips import Clip

_PACKAGE = Path(__file__).parents[2]
_VECTOR_SOURCES = (
    "video/*.py",
    "faces/**/*.py",
    "features/*.py",
    "models/backbone.py",
    "models/dinov2.py",
    "training/extract/observations.py",
)


class _Entry(msgspec.Struct):
    statuses: dict[int, FaceStatus]  # both by place in the stream
    bursts: dict[int, VectorBurst]


def clip_digest(clip: Clip) -> str:
    """A hash of a file's bytes, or of a folder's files. Raises `OSError`."""
    digest = hashlib.sha256()
    for path in _files(clip):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
        # The names set the order of a folder's frames.
        digest.update(bytes(path.relative_to(clip.path)))
    return digest.hexdigest()[:20]


def _files(clip: Clip) -> list[Path]:
    paths = sorted(clip.path.iterdir()) if clip.path.is_dir() else [clip.path]
    return [path for path in paths if path.is_file()]


def _key(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:32]


@cache
def source_revision(*patterns: str) -> str:
    paths = sorted(path for pattern in patterns for path in _PACKAGE.glob(pattern))
    return _key(*(path.read_bytes() for path in paths))[:12]


class VectorCache:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder or platformdirs.user_cache_path("livegrain") / "features"
        self._vectors = self._folder / source_revision(*_VECTOR_SOURCES)

    def digest(self, clip: Clip) -> str:
        """`clip_digest`, remembered until a file changes: a dataset takes minutes to hash."""
        stats = [(bytes(path.absolute()), path.stat()) for path in _files(clip)]
        state = [(name, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats]
        note = self._folder / "digests" / _key(state)
        try:
            return msgspec.json.decode(note.read_bytes(), type=str)
        except (OSError, msgspec.DecodeError):
            digest = clip_digest(clip)
        self._write(note, msgspec.json.encode(digest))
        return digest

    def has(self, key: object) -> bool:
        return (self._vectors / _key(key)).is_file()

    def load(self, key: object) -> list[Measured] | None:
        try:
            entry = messages.decode((self._vectors / _key(key)).read_bytes(), _Entry)
        except (OSError, msgspec.DecodeError):
            return None
        stream: dict[int, Measured] = {**entry.statuses, **entry.bursts}
        return [stream[place] for place in sorted(stream)]

    def store(self, key: object, observations: list[Measured]) -> None:
        entry = _Entry(
            {at: seen for at, seen in enumerate(observations) if isinstance(seen, FaceStatus)},
            {at: seen for at, seen in enumerate(observations) if isinstance(seen, VectorBurst)},
        )
        self._write(self._vectors / _key(key), messages.encode(entry))

    def load_arrays(self, key: object) -> dict[str, NDArray[Any]] | None:
        try:
            return messages.decode(
                (self._vectors / _key(key)).read_bytes(), dict[str, NDArray[Any]]
            )
        except (OSError, msgspec.DecodeError):
            return None

    def store_arrays(self, key: object, arrays: dict[str, NDArray[Any]]) -> None:
        self._write(self._vectors / _key(key), messages.encode(arrays))

    @staticmethod
    def _write(path: Path, data: bytes) -> None:
        try:
            write_whole(path, data)
        except InputError as error:
            raise SetupError(f"{error}; name another folder with --cache") from error
