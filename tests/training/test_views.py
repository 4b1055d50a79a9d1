from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from livegrain.faces.box import Box
from livegrain.spec import PictureSpec
from livegrain.training.augment.cameras import reframed
from livegrain.training.augment.recapture import held_before, held_up
from livegrain.training.augment.views import draw_views
from livegrain.video import Frame

SPEC = PictureSpec()
PORTRAIT, FACE = Frame.from_rgb(data.astronaut()), Box(225, 125, 95)
seeds = st.integers(0, 2**32)


def views(faces, live, seed, frame=PORTRAIT, box=FACE):
    return list(draw_views([(frame, box)] * faces, live, SPEC, np.random.default_rng(seed)))


@pytest.mark.parametrize(("live", "held"), [(True, 12), (False, 0)])
def test_only_live_faces_are_turned_into_attacks(live, held):
    kinds = Counter(kind for kind, _ in views(8, live, 0))
    assert (kinds["varied"], kinds["close"], kinds["held"]) == (8, 4, held)


@pytest.mark.parametrize("seed", range(5))
def test_both_classes_are_varied_alike(seed):
    for (_, live), (_, attack) in zip(views(1, True, seed)[:2], views(1, False, seed), strict=True):
        assert np.array_equal(live, attack)


@given(seeds, st.integers(8, 200), st.integers(8, 200), st.floats(-0.2, 1.2), st.floats(0.02, 2))
def test_any_face_in_any_frame_gives_whole_views(seed, width, height, place, size):
    frame = Frame.from_rgb(data.astronaut()[:height, :width])
    box = Box(place * width, place * height, size * width)
    with np.errstate(invalid="raise"):
        for _, view in views(2, True, seed, frame, box):
            assert (view.shape, view.dtype) == ((SPEC.size_px, SPEC.size_px, 3), np.uint8)


@given(seeds)
def test_reframing_adds_no_border_that_could_pass_for_a_bezel(seed):
    grey = Frame.from_rgb(np.full((120, 160, 3), 128, np.uint8))
    view = reframed(grey, Box(10, 110, 60), SPEC.scale, SPEC.size_px, np.random.default_rng(seed))
    assert np.ptp(view) <= 2


@given(seeds, st.sampled_from([held_up, held_before]))
def test_a_held_picture_shows_its_middle_and_not_its_whole_width(seed, hold):
    def held(picture):
        room = np.full_like(picture, 90)
        return hold(picture, room, np.random.default_rng(seed)).astype(int)

    dark, light = (np.full((SPEC.size_px, SPEC.size_px, 3), v, np.uint8) for v in (0, 200))
    shown = np.abs(held(dark) - held(light)).max(axis=2) > 10
    assert shown[55:85, 55:85].all()
    assert not shown[:, [0, -1]].all()
