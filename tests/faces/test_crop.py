import subprocess
import sys

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from livegrain.faces.box import Box
from livegrain.faces.crop import face_crop, picture_crops, square_in
from livegrain.faces.kernels import area_resize
from livegrain.spec import PictureSpec
from testbed.effects import zoomed
from testbed.footage import scenery
from testbed.watching import detector

boxes = st.builds(Box, st.floats(-200, 900), st.floats(-200, 700), st.floats(1, 1500))


@given(st.integers(1, 60), st.integers(1, 60), st.integers(0, 200), st.integers(0, 200))
def test_area_resize_agrees_with_opencv(width, height, more_columns, more_rows):
    shape = (height + more_rows, width + more_columns)
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    expected = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
    assert cv2.absdiff(area_resize(pixels, width, height), expected).max() <= 1


@given(place=boxes)
def test_any_box_gives_whole_crops_from_inside_the_frame(still, place):
    left, top, width, height = square_in(still, place)
    assert width == height
    assert 0 <= left <= still.width - width
    assert 0 <= top <= still.height - height
    assert face_crop(still, place, 128).shape == (192, 128)
    assert picture_crops(still, place, [PictureSpec("wide")])["wide"].shape == (210, 140)


def test_a_face_crop_is_the_box(still):
    rgb = cv2.cvtColor(face_crop(still, Box(300, 200, 128), 128), cv2.COLOR_YUV2RGB_I420)
    np.testing.assert_array_equal(rgb, still.rgb()[136:264, 236:364])


def test_a_face_is_found_at_every_size(still, box):
    for factor in (0.35, 0.6, 2.0):
        (face,) = detector().detect(zoomed(still, box, factor))
        assert face.box.distance(box) < 0.2
        assert 0.8 < face.box.side / (factor * box.side) < 1.25
    assert detector().detect(scenery(0.1)[0]) == []


def test_mediapipe_is_imported_late_and_says_nothing():
    program = """
import sys
from testbed import effects
from testbed import watching
assert "mediapipe" not in sys.modules
frame = effects.astronaut()
assert watching.detector().mesh.landmarks(frame, watching.face_box(frame)) is not None
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
