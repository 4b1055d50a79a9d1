from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data

from livegrain.faces.box import Box
from livegrain.faces.crop import picture_crops
from livegrain.training.augment.backdrops import with_backdrop
from livegrain.training.augment.cameras import Scene, reframed
from livegrain.training.augment.recapture import held_before
from livegrain.training.augment.views import draw_views
from livegrain.training.recipe import PICTURES

PORTRAIT = Scene(data.astronaut(), Box(225, 125, 95))
seeds = st.integers(0, 2**32)


def views(count, live, seed, scene=PORTRAIT):
    return list(draw_views([scene] * count, live, np.random.default_rng(seed)))


@pytest.mark.parametrize(("live", "held"), [(True, 1), (False, 0)])
def test_only_live_faces_are_turned_into_attacks(live, held):
    kinds = Counter(kind for kind, *_ in views(4, live, 0))
    assert (kinds["varied"], kinds["close"], kinds["held"]) == (8, 4, held)


@pytest.mark.parametrize("seed", range(5))
def test_both_classes_are_varied_alike(seed):
    for live, attack in zip(views(1, True, seed)[:3], views(1, False, seed), strict=True):
        assert np.array_equal(live[1].i420(), attack[1].i420())


@settings(max_examples=30)
@given(seeds, st.integers(8, 200), st.integers(8, 200), st.floats(-0.2, 1.2), st.floats(0.02, 2))
def test_any_face_in_any_frame_gives_whole_pictures(seed, width, height, place, size):
    scene = Scene(PORTRAIT.rgb[:height, :width], Box(place * width, place * height, size * width))
    with np.errstate(invalid="raise"):
        for _, frame, box in views(1, True, seed, scene):
            shapes = [crop.shape for crop in picture_crops(frame, box, PICTURES).values()]
            assert shapes == [(spec.size_px * 3 // 2, spec.size_px) for spec in PICTURES]


@given(seeds)
def test_reframing_follows_the_face_and_adds_no_border_that_could_pass_for_a_bezel(seed):
    rgb = np.full((120, 160, 3), 128, np.uint8)
    rgb[90:110, 10:30] = 200
    view, face = reframed(Scene(rgb, Box(20, 100, 60)), 3.5, 1.3, np.random.default_rng(seed))
    assert view.min() == 128
    assert view[round(face.y), round(face.x), 0] == 200


@given(seeds)
def test_a_backdrop_leaves_the_face_alone(seed):
    inner = np.s_[100:150, 200:250]
    view, _ = with_backdrop(PORTRAIT, np.random.default_rng(seed))
    assert np.array_equal(view[inner], PORTRAIT.rgb[inner])


@given(seeds)
def test_a_held_picture_hides_the_face_and_not_the_body(seed):
    holder = PORTRAIT._replace(rgb=np.zeros_like(PORTRAIT.rgb))
    view, face = held_before(holder, PORTRAIT, np.random.default_rng(seed))
    x, y = round(face.x), round(face.y)
    assert view[y - 25 : y + 25, x - 25 : x + 25].mean() > 60
    assert not view[y + 120 :].any()
