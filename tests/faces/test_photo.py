"""Reference photos, as people save them."""

import io

import numpy as np
import PIL.Image
import pillow_heif
import pytest

from livegrain.errors import InputError
from livegrain.faces.box import Box
from livegrain.faces.match.matcher import Matcher, compare
from livegrain.faces.match.photo import MAX_PHOTO_BYTES, reference_portrait
from livegrain.messages import Wants
from testbed.effects import swaying, with_photo
from testbed.footage import clip, scenery
from testbed.sface import sface_folder
from testbed.watching import detector, face_box, watch


@pytest.fixture(scope="module")
def matcher():
    return Matcher(sface_folder())


def photo(rgb, kind="JPEG", **options):
    file = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(PIL.Image.fromarray(rgb)).save(file, **options)
    else:
        PIL.Image.fromarray(rgb).save(file, kind, **options)
    return file.getvalue()


def streamed(matcher, frames):
    return matcher.embed(watch(frames, Wants(portrait=True)).bursts[0].portrait)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_reference_photo_with_exif_rotation_matches_the_stream(matcher, still, kind):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    portrait = reference_portrait(photo(np.rot90(still.rgb()), kind, exif=exif), detector())
    assert (portrait.shape, portrait.dtype) == ((112, 112, 3), np.uint8)
    assert compare([matcher.template(portrait)], streamed(matcher, swaying(still, 0.6))) == "same"


@pytest.mark.parametrize("kind", ["JPEG", "HEIF"])
@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_reference_photo_with_no_tag_is_turned_upright(matcher, still, kind, quarter_turns):
    expected = matcher.embed(reference_portrait(photo(still.rgb()), detector()))
    portrait = reference_portrait(photo(np.rot90(still.rgb(), quarter_turns), kind), detector())
    assert matcher.embed(portrait) @ expected > 0.9


@pytest.mark.parametrize("site", ["s01", "s04", "s09", "s17", "s27"])
def test_an_upside_down_passport_photo_is_its_own_person(matcher, corpus, site):
    frames = clip(corpus / f"long/{site}-1.mp4", 1, 0.1)
    x, y, side = map(round, face_box(frames[0]))
    head = frames[0].rgb()[max(0, y - side) : y + side, max(0, x - side) : x + side]
    upright, turned = (reference_portrait(photo(h), detector()) for h in (head, head[::-1, ::-1]))
    assert matcher.embed(upright) @ matcher.embed(turned) > 0.9


def test_a_bad_reference_photo_says_what_is_wrong(still, box):
    two = with_photo(still, still, box, Box(box.x + 1.5 * box.side, box.y, box.side))
    huge = io.BytesIO()
    PIL.Image.new("1", (9000, 9000)).save(huge, "PNG")
    for data, cause in [
        (b"", "not a JPEG"),
        (photo(still.rgb(), "GIF"), "not a JPEG"),
        (photo(still.rgb())[:9000], "truncated"),
        (photo(still.rgb(), "HEIF")[:3000], "truncated"),
        (photo(still.rgb(), "WEBP")[:3000], "truncated"),
        (bytes(MAX_PHOTO_BYTES + 1), "over 10 MiB"),
        (huge.getvalue(), "megapixels"),
        (photo(still.rgb()[:1, :1]), "under 16 pixels"),
        (photo(scenery(0.1)[0].rgb()), "no face"),
        (photo(two.rgb()), "2 faces"),
    ]:
        with pytest.raises(InputError, match=f"^reference photo: .*{cause}"):
            reference_portrait(data, detector())
