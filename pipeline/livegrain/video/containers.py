"""What FFmpeg does not tell of a WebM, Matroska or MP4 file: its parts, and whether they are whole.

A page that stops its MediaRecorder and starts it again often appends both recordings to one file.
FFmpeg reads only the first, or reads the others with the first one's settings.
"""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

_EBML = b"\x1a\x45\xdf\xa3"
_EBML_HEADER = re.compile(rb"\x1a\x45\xdf\xa3.{1,48}?\x42\x82.{1,8}?(?:webm|matroska)", re.DOTALL)
_SEGMENT = b"\x18\x53\x80\x67"
_BLOCK_BYTES = 2**20
_HEADER_BYTES = 80


class Part(NamedTuple):
    """One recording, as a range of bytes."""

    start: int
    end: int
    whole: bool | None  # False if it stops in mid-element; None if its format does not show that


def parts(path: Path) -> list[Part]:
    size = path.stat().st_size
    with path.open("rb") as file:
        opening = file.read(8)
        if opening.startswith(_EBML):
            starts = sorted({0, *_ebml_headers(file, size)})
            ranges = zip(starts, [*starts[1:], size], strict=True)
            return [Part(start, end, _ebml_is_whole(file, start, end)) for start, end in ranges]
        if opening[4:] == b"ftyp":
            return list(_mp4_parts(file, size))
    return [Part(0, size, None)]


def _ebml_headers(file: BinaryIO, size: int) -> Iterator[int]:
    """Searched for, not walked to: a recording that is cut short may be followed by another."""
    for offset in range(0, size, _BLOCK_BYTES):
        file.seek(offset)
        block = file.read(_BLOCK_BYTES + _HEADER_BYTES)
        yield from (offset + found.start() for found in _EBML_HEADER.finditer(block))


def _ebml_is_whole(file: BinaryIO, at: int, end: int) -> bool:
    """RFC 8794: an element is an ID and a size, each as long as its first set bit says."""
    while at < end:
        file.seek(at)
        header = file.read(12).ljust(12, b"\0")
        id_bytes = 9 - header[0].bit_length()
        size_bytes = 9 - header[id_bytes].bit_length()
        if id_bytes > 4 or size_bytes > 8:
            return False
        unknown = (1 << 7 * size_bytes) - 1
        size = int.from_bytes(header[id_bytes : id_bytes + size_bytes]) & unknown
        at += id_bytes + size_bytes
        if size == unknown:  # a browser's segment or cluster: its children follow
            continue
        if at + size > end:
            return False
        if not header.startswith(_SEGMENT):
            at += size
    return at == end


def _mp4_parts(file: BinaryIO, end: int) -> Iterator[Part]:
    """ISO/IEC 14496-12: a file is a run of boxes, of which the first is `ftyp`."""
    start = at = 0
    while at < end:
        file.seek(at)
        size, kind, large_size = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
        size = {0: end - at, 1: large_size}.get(size, size)
        if size < 8:
            break
        if kind == b"ftyp" and at > start:
            yield Part(start, at, True)
            start = at
        at += size
    yield Part(start, end, at == end)
