"""Single pictures: photos from a backend, and the stills and frame folders of datasets.

A small file can hold a huge picture. Each format's limit keeps a photo's decoding under 200 MB, and
each decoder used here lets other threads run meanwhile.
"""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pillow_heif
from PIL.ExifTags import Base
from PIL.JpegImagePlugin import JpegImageFile

from livegrain.errors import InputError
from livegrain.messages import Image
from livegrain.video.frame import MIN_SIDE_PX

SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".heic", ".heif")
# Only a JPEG of one scan can be shrunk while it is decoded.
MAX_MEGAPIXELS = {
    "JPEG": 64,
    "progressive JPEG": 25,
    "progressive CMYK JPEG": 16,
    "PNG": 20,  # Pillow also accepts 64 MB of compressed text
    "BMP": 25,
    "WebP": 16,
    "HEIC": 25,
    "10-bit HEIC": 13,
    "HEIC that is not 4:2:0, or has transparency": 8,
}
MAX_SIDE_PX = 20_000
_STRIP_ROWS = 128

Rows = Callable[[int, int], Image]  # uint8 RGB, from one row up to another


class _Refusal(Exception):
    """What is wrong with the picture, without its name."""


def read_still(source: Path | BinaryIO, name: str, longest_px: int) -> Image:
    """Upright uint8 RGB, shrunk to fit `longest_px`. Errors start with `name`."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            source.open("rb") if isinstance(source, Path) else source as file,
        ):
            read = _read_heic if pillow_heif.is_supported(file) else _read_other
            picture = read(file, longest_px)
    except _Refusal as refusal:
        raise InputError(f"{name}: {refusal}") from None
    except PIL.Image.DecompressionBombError:
        limit = MAX_MEGAPIXELS["JPEG"]
        raise InputError(f"{name}: the picture has over {limit} megapixels") from None
    except PIL.UnidentifiedImageError:
        raise InputError(f"{name}: not a JPEG, PNG, WebP or HEIC picture") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, cv2.error) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{name}: the picture is damaged or truncated ({cause})") from None
    if min(picture.shape[:2]) < MIN_SIDE_PX:
        raise InputError(f"{name}: the picture is under {MIN_SIDE_PX} pixels wide or high")
    return picture


def _read_heic(file: BinaryIO, longest_px: int) -> Image:
    """libheif turns and mirrors the picture itself."""
    stored = pillow_heif.open_heif(file)
    kind = "HEIC" if stored.info["bit_depth"] <= 8 else "10-bit HEIC"
    if stored.has_alpha or stored.info.get("chroma") != 420:
        kind = "HEIC that is not 4:2:0, or has transparency"
    _check_size(kind, *stored.size)
    pixels = np.atleast_3d(np.asarray(stored))
    channels = [0, 1, 2] if pixels.shape[2] >= 3 else [0, 0, 0]
    height, width = pixels.shape[:2]
    return _shrunk(lambda top, end: pixels[top:end, :, channels], width, height, longest_px)


def _read_other(file: BinaryIO, longest_px: int) -> Image:
    with PIL.Image.open(file, formats=("JPEG", "PNG", "WEBP", "BMP")) as stored:
        kind = _kind(stored, file)
        _check_size(kind, *stored.size)
        if kind == "WebP":
            rows = _webp_rows(stored, file)
        else:
            shrink = longest_px / 2 / max(stored.size)
            stored.draft("RGB", (int(shrink * stored.width) + 1, int(shrink * stored.height) + 1))
            rows = _pillow_rows(stored)
        small = PIL.Image.fromarray(_shrunk(rows, *stored.size, longest_px))
        small.getexif()[Base.Orientation] = stored.getexif().get(Base.Orientation, 1)
    return np.asarray(PIL.ImageOps.exif_transpose(small))


def _kind(stored: PIL.Image.Image, file: BinaryIO) -> str:
    if not isinstance(stored, JpegImageFile):
        return "WebP" if stored.format == "WEBP" else str(stored.format)
    if not stored.info.get("progressive") and _first_scan_channels(file) == stored.layers:
        return "JPEG"
    return "progressive CMYK JPEG" if stored.mode == "CMYK" else "progressive JPEG"


def _first_scan_channels(file: BinaryIO) -> int | None:
    """A JPEG with a scan for each channel is held whole, as a progressive one is."""
    file.seek(2)
    while len(segment := file.read(5)) == 5 and segment[0] == 0xFF:
        if segment[1] == 0xDA:
            return segment[4]
        file.seek(int.from_bytes(segment[2:4]) - 3, 1)
    return None


def _check_size(kind: str, width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS[kind] * 10**6:
        limit = f"{MAX_MEGAPIXELS[kind]} megapixels, the limit for {kind}"
        raise _Refusal(f"{width}x{height} is over {limit}; scale it down")
    if max(width, height) > MAX_SIDE_PX:
        raise _Refusal(f"{width}x{height} has a side of over {MAX_SIDE_PX} pixels; crop it")


def _webp_rows(stored: PIL.Image.Image, file: BinaryIO) -> Rows:
    """Pillow's decoder holds the interpreter's lock, and four copies of the picture."""
    file.seek(0)
    data = file.read()
    if data[12:16] == b"VP8X" and data[20] & 0x02:
        raise _Refusal("the WebP file is an animation; use a still photo")
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    bgr = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if bgr is None or bgr.shape[1::-1] != stored.size:
        raise _Refusal("the picture is damaged or truncated")
    return lambda top, end: np.asarray(bgr[top:end, :, ::-1], np.uint8)


def _pillow_rows(stored: PIL.Image.Image) -> Rows:
    def rows(top: int, end: int) -> Image:
        strip = stored.crop((0, top, stored.width, end))
        if strip.mode == "I;16":  # Pillow would clip it to white
            strip = PIL.Image.fromarray((np.asarray(strip) >> 8).astype(np.uint8))
        return np.asarray(strip.convert("RGB"))

    return rows


def _shrunk(rows: Rows, width: int, height: int, longest_px: int) -> Image:
    """Narrowed strip by strip, so that there is never a second copy at full size."""
    shrink = min(1.0, longest_px / max(width, height))
    size = max(1, round(width * shrink)), max(1, round(height * shrink))
    narrow = np.empty((height, size[0], 3), np.uint8)
    for top in range(0, height, _STRIP_ROWS):
        end = min(top + _STRIP_ROWS, height)
        narrow[top:end] = cv2.resize(
            rows(top, end), (size[0], end - top), interpolation=cv2.INTER_AREA
        )
    return np.asarray(cv2.resize(narrow, size, interpolation=cv2.INTER_AREA), np.uint8)
