"""Single pictures: photos from a backend, and the stills and frame folders of datasets."""

import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
import PIL.Image
import PIL.ImageOps

from livegrain.errors import InputError
from livegrain.messages import Image

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp")
MAX_STILL_PIXELS = 64_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP")
_MIN_SIDE_PX = 16


def read_still(source: Path | BinaryIO, name: str, longest_px: int | None = None) -> Image:
    """Upright uint8 RGB, shrunk to fit `longest_px`. Errors start with `name`."""
    too_large = InputError(f"{name}: the picture has over {MAX_STILL_PIXELS // 10**6} megapixels")
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            PIL.Image.open(source, formats=_FORMATS) as stored,
        ):
            if stored.width * stored.height > MAX_STILL_PIXELS:
                raise too_large
            if longest_px:
                stored.draft("RGB", (longest_px // 2, longest_px // 2))
            upright = PIL.ImageOps.exif_transpose(stored)
            if upright.mode == "I;16":  # Pillow would clip it to white
                upright = PIL.Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            picture = upright.convert("RGB")
    except PIL.Image.DecompressionBombError:
        raise too_large from None
    except PIL.UnidentifiedImageError:
        raise InputError(f"{name}: not a JPEG, PNG or WebP picture") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{name}: the picture is damaged or truncated ({error})") from None
    if longest_px:
        picture.thumbnail((longest_px, longest_px))
    if min(picture.size) < _MIN_SIDE_PX:
        raise InputError(f"{name}: the picture is under {_MIN_SIDE_PX} pixels wide or high")
    return np.asarray(picture)
