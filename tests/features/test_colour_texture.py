import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

import livegrain
from benchmarks.features import share_unlike_stock, stock_features
from livegrain.errors import InputError
from livegrain.features.colour import channels
from livegrain.features.frame import burst_features, crop_rgb, frame_features
from livegrain.features.histogram import histograms
from livegrain.features.ring import ring
from livegrain.features.riu2 import riu2
from livegrain.spec import FeatureSpec
from tests.support.lbp import plain_bits

FACE = np.ascontiguousarray(data.astronaut()[50:178, 160:288])
SPACES = ("hsv", "ycbcr")


def plain_riu2(plane, points, radius):
    bits = plain_bits(plane, points, radius)
    changes = (bits != np.roll(bits, 1, axis=0)).sum(axis=0)
    return np.where(changes <= 2, bits.sum(axis=0), points + 1)


@pytest.mark.parametrize(
    ("pixels", "points", "code"),
    [
        ([[5, 5, 5], [5, 5, 5], [5, 5, 5]], 8, 8),  # a tie sets the bit
        ([[0, 0, 0], [0, 9, 0], [0, 0, 0]], 8, 0),
        ([[9, 9, 9], [5, 5, 5], [0, 0, 0]], 8, 5),  # an edge: three above, and two ties
        ([[0, 9, 0], [0, 5, 0], [0, 9, 0]], 4, 5),  # four changes
        ([[0, 9, 0], [0, 5, 9], [0, 0, 0]], 4, 2),
        # Top right is 0.5 * 12 + 0.086 * 5 = 6.4, or with 8 in the corner 4.4.
        ([[0, 0, 12], [0, 5, 0], [0, 0, 0]], 8, 1),
        ([[0, 0, 8], [0, 5, 0], [0, 0, 0]], 8, 0),
    ],
)
def test_codes_worked_out_from_the_definition(pixels, points, code):
    assert riu2(np.array([pixels], np.uint8), points, 1).tolist() == [[[code]]]


@given(
    points=st.integers(4, 64),
    radius=st.integers(1, 9),
    rows=st.integers(1, 20),
    columns=st.integers(1, 40),
    shades=st.sampled_from([(0, 255), (100, 101, 102), tuple(range(256))]),
    seed=st.integers(0, 999),
)
def test_codes_equal_plain_integer_arithmetic(points, radius, rows, columns, shades, seed):
    shape = 2, rows + 2 * radius, columns + 2 * radius
    planes = np.random.default_rng(seed).choice(np.array(shades, np.uint8), shape)
    expected = [plain_riu2(plane, points, radius) for plane in planes]
    np.testing.assert_array_equal(riu2(planes, points, radius), expected)


def test_the_papers_weights_stay_what_stored_models_were_trained_with():
    assert [tuple(point) for point in ring(32, 8)[:5]] == [
        (0, 8, (4, 0, 0, 0)),
        (-2, 7, (19, 105, 15, 82)),
        (-4, 7, (8, 5, 120, 77)),
        (-5, 6, (32, 60, 40, 75)),
        (-6, 5, (23, 44, 12, 23)),
    ]


@pytest.mark.parametrize(("points", "radius"), [(32, 8), (8, 1), (8, 8), (64, 8)])
def test_codes_are_within_a_thousandth_of_scikit_image(points, radius):
    assert share_unlike_stock(FACE, points, radius) < 0.001


def test_the_504_values_are_those_of_scikit_image_and_numpy():
    values = livegrain.frame_features(FACE)
    assert (values.shape, values.dtype) == ((504,), np.float32)
    ours, theirs = values.reshape(6, 84), stock_features(FACE).reshape(6, 84)
    np.testing.assert_array_equal(ours[:, :50], theirs[:, :50])
    np.testing.assert_allclose(ours[:, 50:], theirs[:, 50:], atol=0.001)
    np.testing.assert_allclose(ours[:, 50:].sum(axis=1), 1, rtol=1e-6)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_quarter_turn_or_a_mirror_changes_nothing(turns):
    np.testing.assert_array_equal(frame_features(np.rot90(FACE, turns)), frame_features(FACE))
    np.testing.assert_array_equal(frame_features(FACE[:, ::-1]), frame_features(FACE))


def test_every_colour_converts_as_in_opencv():
    greens, blues = np.meshgrid(*[np.arange(256, dtype=np.uint8)] * 2)
    for red in range(256):
        rgb = np.dstack([np.full_like(greens, red), greens, blues])
        hsv, ycrcb = (cv2.cvtColor(rgb, to) for to in (cv2.COLOR_RGB2HSV_FULL, cv2.COLOR_RGB2YCrCb))
        expected = np.dstack([hsv, ycrcb[..., [0, 2, 1]], rgb]).transpose(2, 0, 1)
        assert np.array_equal(channels(rgb, (*SPACES, "rgb")), expected)


@given(bins=st.integers(1, 256), rows=st.integers(1, 9), columns=st.integers(1, 30))
def test_histograms_count_every_pixel_once(bins, rows, columns):
    planes = np.random.default_rng(bins).integers(0, 256, (3, rows, columns), np.uint8)
    counts = [np.bincount(p.ravel().astype(int) * bins // 256, minlength=bins) for p in planes]
    np.testing.assert_allclose(histograms(planes, 256, bins) * rows * columns, counts, rtol=1e-6)


def test_ablations_are_parts_of_the_whole_vector():
    whole = frame_features(FACE).reshape(6, 84)
    for spec, part in [
        (FeatureSpec(lbp_points=0), whole[:, :50]),
        (FeatureSpec(colour_bins=0), whole[:, 50:]),
        (FeatureSpec(colour_spaces=("ycbcr",)), whole[3:]),
    ]:
        assert spec.values == part.size
        np.testing.assert_array_equal(frame_features(FACE, spec), part.ravel())


def test_a_burst_gives_each_frames_vector():
    crops = np.stack([cv2.cvtColor(f, cv2.COLOR_RGB2YUV_I420) for f in (FACE, 255 - FACE)])
    crops.flags.writeable = False  # as they come off the wire
    expected = [frame_features(crop_rgb(crop)) for crop in crops]
    np.testing.assert_array_equal(burst_features(crops, FeatureSpec()), expected)


def test_a_crop_of_another_size_is_resampled():
    doubled = FACE.repeat(2, axis=0).repeat(2, axis=1)
    np.testing.assert_array_equal(frame_features(doubled), frame_features(FACE))


@pytest.mark.parametrize("crop", [FACE / 255, FACE[..., 0], FACE[:0], np.dstack([FACE, FACE])])
def test_anything_but_rgb_bytes_is_refused(crop):
    with pytest.raises(InputError, match="uint8 RGB"):
        frame_features(crop)


@pytest.mark.parametrize(("points", "radius"), [(65, 1), (3, 1), (8, 0), (8, 8)])
def test_the_kernel_is_never_given_a_ring_that_does_not_fit(points, radius):
    with pytest.raises(ValueError, match="do not fit"):
        riu2(np.zeros((1, 16, 16), np.uint8), points, radius)


def test_a_processor_without_avx2_gives_the_same_codes(tmp_path):
    planes = channels(FACE, SPACES)
    np.save(tmp_path / "planes.npy", planes)
    script = (
        "import numpy as np; from livegrain.features.riu2 import riu2;"
        "np.save('codes.npy', riu2(np.load('planes.npy'), 32, 8))"
    )
    env = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "codes.npy"), riu2(planes, 32, 8))
