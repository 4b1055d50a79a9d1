"""Writing a file so that an interruption leaves the old one, or none."""

import secrets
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
