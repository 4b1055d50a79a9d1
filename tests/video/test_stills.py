"""Small files that hold huge pictures."""

import io
import math
import subprocess
import sys

import numpy as np
import PIL.Image
import pillow_heif
import pytest

from livegrain.errors import InputError
from livegrain.video.stills import MAX_MEGAPIXELS, read_still

# The cap is on address space, which is more than the memory that is ever touched.
CAPPED = """
import io, resource, sys
import cv2, psutil
from livegrain.errors import InputError
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.match.photo import reference_portrait

def peak_mb():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024 / 1e6

cv2.setNumThreads(1)
detector = FaceDetector()
cap = psutil.Process().memory_info().vms + 700 * 10**6
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
before_mb = psutil.Process().memory_info().rss / 1e6
try:
    reference_portrait(sys.stdin.buffer.read(), detector)
except InputError as error:
    print(round(peak_mb() - before_mb), error)
"""
QUICK_HEIC = {"quality": 1, "enc_params": {"preset": "ultrafast"}, "tile_size": 0}
# The costliest form of each: its mode, its format and how it is saved.
FORMS = {
    "JPEG": ("CMYK", "JPEG", {}),
    "progressive JPEG": ("RGB", "JPEG", {"progressive": True, "subsampling": 0}),
    "progressive CMYK JPEG": ("CMYK", "JPEG", {"progressive": True}),
    "PNG": ("RGBA", "PNG", {"compress_level": 1}),
    "WebP": ("RGBA", "WEBP", {"lossless": True, "method": 0, "quality": 0}),
    "HEIC": ("RGB", "HEIF", QUICK_HEIC),
    "10-bit HEIC": ("RGB;16", "HEIF", QUICK_HEIC),
    "HEIC that is not 4:2:0, or has transparency": (
        "RGBA;16",
        "HEIF",
        QUICK_HEIC | {"chroma": 444},
    ),
}


def saved(size, mode, kind, options):
    exif, file = PIL.Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    if kind == "HEIF":
        pixels = bytes(8 * math.prod(size))
        pillow_heif.from_bytes(mode, size, pixels).save(file, exif=exif.tobytes(), **options)
    else:
        PIL.Image.new(mode, size, (90,) * len(mode)).save(file, kind, exif=exif, **options)
    return file.getvalue()


def cost(data):
    run = subprocess.run([sys.executable, "-c", CAPPED], input=data, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    megabytes, message = run.stdout.decode().split(" ", 1)
    return int(megabytes), message


@pytest.mark.parametrize("form", FORMS)
def test_a_photo_at_its_formats_limit_costs_under_200_mb(form):
    side = math.isqrt(MAX_MEGAPIXELS[form] * 10**6) // 2 * 2
    megabytes, message = cost(saved((side, side), *FORMS[form]))
    assert "no face was found" in message
    assert megabytes < 200


def test_a_webp_of_64_megapixels_is_refused_before_it_is_decoded():
    megabytes, message = cost(saved((8000, 8000), "RGB", *FORMS["WebP"][1:]))
    assert "8000x8000 is over 16 megapixels, the limit for WebP" in message
    assert megabytes < 20


def test_a_jpeg_with_a_scan_for_each_channel_has_the_progressive_limit():
    data = saved((6000, 6000), "RGB", "JPEG", {})
    at = data.index(b"\xff\xda")
    one_channel = data[:at] + bytes.fromhex("ffda 0008 01 0100 003f00") + data[at + 14 :]
    with pytest.raises(InputError, match="limit for progressive JPEG"):
        read_still(io.BytesIO(one_channel), "photo", 1600)


def test_a_long_thin_picture_is_refused():
    with pytest.raises(InputError, match="a side of over"):
        read_still(io.BytesIO(saved((60_000, 32), "RGB", "PNG", {})), "photo", 1600)


@pytest.mark.parametrize("mode", ["L", "P", "RGB", "RGBA"])
@pytest.mark.parametrize("kind", ["PNG", "WEBP", "HEIF"])
def test_every_mode_gives_the_same_picture_upright_and_shrunk(mode, kind):
    picture = PIL.Image.new("L", (300, 200), 51)
    picture.paste(204, (0, 100, 100, 200))
    exif, file = picture.getexif(), io.BytesIO()
    exif[0x0112] = 6
    if kind == "HEIF":
        pillow_heif.from_pillow(picture.convert(mode)).save(file, exif=exif.tobytes())
    else:
        picture.convert(mode).save(file, kind, exif=exif)
    rgb = read_still(io.BytesIO(file.getvalue()), "photo", 150)
    assert rgb.shape == (150, 100, 3)
    np.testing.assert_allclose([rgb[10, 10], rgb[-10, -10]], [[204] * 3, [51] * 3], atol=4)
