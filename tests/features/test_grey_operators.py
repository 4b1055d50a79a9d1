import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from skimage import data
from skimage.feature import local_binary_pattern

from livegrain.features.frame import frame_features
from livegrain.features.grey import (
    OPERATORS,
    maatta_features,
    operator_features,
    patterns,
    u2_table,
)
from livegrain.spec import FeatureSpec
from tests.support.lbp import plain_bits

RGB = cv2.resize(data.astronaut()[40:200, 145:305], (64, 64), interpolation=cv2.INTER_AREA)
FACE = cv2.cvtColor(RGB, cv2.COLOR_RGB2GRAY)

# Clockwise from the top left: 6 5 2 1 7 8 9 7, round a centre of 6. The mean of all is 5.67.
PATCH = np.array([[6, 5, 2], [7, 6, 1], [9, 8, 7]], np.uint8)


@pytest.mark.parametrize(
    ("name", "pixels", "code"),
    [
        ("lbp", PATCH, 0b10001111),
        ("tlbp", PATCH, 0b11100011),
        ("mlbp", PATCH, 0b10001111),
        ("mlbp", [[6, 5, 2], [7, 60, 1], [9, 8, 14]], 0b00001000),  # the mean is now 12.4
        # The steps along the four lines are (0, 1), (-1, 2), (-4, 3) and (-5, 1).
        ("dlbp", PATCH, 0b01_00_10_10),
        *((name, np.full((3, 3), 255), 0b11111111) for name in OPERATORS),
    ],
)
def test_codes_worked_out_from_the_definition(name, pixels, code):
    assert OPERATORS[name](np.array(pixels, np.uint8)).tolist() == [[code]]


def plain_code(name, patch):
    c = patch[1][1]
    n = [*patch[0], patch[1][2], *patch[2][::-1], patch[1][0]]
    steps = [(n[p] - c, n[p + 4] - c) for p in range(4)]
    bits = {
        "lbp": [value >= c for value in n],
        "tlbp": [n[p] >= n[(p + 1) % 8] for p in range(8)],
        "mlbp": [9 * value >= sum(n) + c for value in n],
        "dlbp": [bit for a, b in steps for bit in (abs(a) >= abs(b), a * b >= 0)],
    }[name]
    return sum(bit << 7 - p for p, bit in enumerate(bits))


@pytest.mark.parametrize("name", OPERATORS)
@given(face=arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, min_side=3, max_side=12)))
def test_codes_equal_plain_python(name, face):
    patches = np.lib.stride_tricks.sliding_window_view(face, (3, 3)).tolist()
    assert OPERATORS[name](face).tolist() == [[plain_code(name, p) for p in row] for row in patches]


@given(points=st.integers(4, 16), radius=st.integers(1, 3), seed=st.integers(0, 99))
def test_circular_patterns_equal_plain_integer_arithmetic(points, radius, seed):
    face = np.random.default_rng(seed).integers(0, 256, (9, 40), np.uint8)
    bits = plain_bits(face, points, radius)
    expected = np.tensordot(1 << np.arange(points)[::-1], bits, 1)
    np.testing.assert_array_equal(patterns(face, points, radius), expected)


@pytest.mark.parametrize(("points", "radius"), [(8, 1), (8, 2), (16, 2)])
def test_u2_bins_are_scikit_images_in_another_order(points, radius):
    ours = u2_table(points)[patterns(FACE, points, radius)]
    theirs = local_binary_pattern(FACE, points, radius, "nri_uniform").astype(int)
    together = np.zeros((256, 256), int)
    np.add.at(together, (ours, theirs[radius:-radius, radius:-radius]), 1)
    assert together.max(axis=0).sum() > 0.995 * ours.size
    assert together.max(axis=1).sum() > 0.995 * ours.size


def test_u2_has_a_bin_for_each_uniform_pattern_and_one_for_the_rest():
    assert np.bincount(u2_table(8)).tolist() == [1] * 58 + [198]
    assert u2_table(8)[[0, 0b10000001, 0b01010000, 255]].tolist() == [0, 30, 58, 57]
    assert u2_table(16).max() + 1 == 243


@pytest.mark.parametrize("name", OPERATORS)
def test_each_block_is_coded_and_normalised_alone(name):
    blocks = [FACE[y : y + 21, x : x + 21].copy() for y in (0, 21, 42) for x in (0, 21, 42)]
    alone = [operator_features(block, name, per_block=False) for block in blocks]
    np.testing.assert_array_equal(operator_features(FACE, name, True), np.concatenate(alone))


def test_maattas_vector_is_its_eleven_histograms():
    def shares(face, points, radius):
        labels = u2_table(points)[patterns(face.copy(), points, radius)]
        return np.bincount(labels.ravel(), minlength=u2_table(points).max() + 1) / labels.size

    blocks = [shares(FACE[y : y + 32, x : x + 32], 8, 1) for y in (0, 16, 32) for x in (0, 16, 32)]
    expected = np.concatenate([shares(FACE, 16, 2), *blocks, shares(FACE, 8, 2)])
    np.testing.assert_allclose(maatta_features(FACE), expected, rtol=1e-6)


@pytest.mark.parametrize("crop_px", [32, 64, 70])
@pytest.mark.parametrize(
    ("descriptor", "per_block", "values"),
    [("lbp", False, 59), ("dlbp", True, 531), ("maatta", False, 833)],
)
def test_vectors_have_the_papers_lengths(descriptor, per_block, values, crop_px):
    spec = FeatureSpec(crop_px=crop_px, descriptor=descriptor, per_block=per_block)
    assert frame_features(RGB, spec).shape == (values,) == (spec.values,)
