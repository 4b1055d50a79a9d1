"""On made-up embeddings, where what a head can and cannot know is exact."""

from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from livegrain.bursts import VectorBurst
from livegrain.errors import InputError
from livegrain.messages import Stamp
from livegrain.models.backbone import embedding_values
from livegrain.models.bundle import Bundle, BundleInfo
from livegrain.models.pictures import PictureScorers
from livegrain.session.votes import VoteRule
from livegrain.spec import CaptureSpec
from livegrain.training.datasets.clips import Clip
from livegrain.training.extract.features import ClipFeatures
from livegrain.training.learners.fusion import fuse
from livegrain.training.learners.head import SERVED, clip_weights, fit_head
from livegrain.training.recipe import make_recipe

RECIPE = make_recipe("fused")
SIZES = {spec.name: embedding_values(spec) for spec in RECIPE.capture.pictures}
VALUES = 200
# Embeddings of full length that span few directions, as real ones do.
MIXING = np.random.default_rng(1).normal(size=(VALUES, sum(SIZES.values())))
# Its score is the first value of the vectors.
TEXTURE = Bundle(
    BundleInfo("fused", "lda", CaptureSpec(), VoteRule(), {"clip_hashes": []}),
    {
        "texture.centre": np.zeros(504, np.float32),
        "texture.weights": np.eye(504, dtype=np.float32)[0],
        "texture.bias": np.zeros(1, np.float32),
    },
)


def clips_with(picture_cue, texture_cue=0.0, sites=12):
    """Each clip has an offset of its own, which a head can memorise and which predicts nothing."""
    rng, found = np.random.default_rng(0), []
    for site in range(sites):
        for label, sign in (("live", 1), ("replay", -1)) * 2:
            offset = rng.normal(size=VALUES) + sign * picture_cue
            vectors = np.full((8, 504), sign * texture_cue, np.float32)
            rows = (rng.normal(offset, 0.1, (3, VALUES)) @ MIXING).astype(np.float32)
            parts = [dict(zip(SIZES, np.split(r, [SIZES["context"]]), strict=True)) for r in rows]
            bursts = [
                VectorBurst(stamp=Stamp("c"), index=i, vectors=vectors, embeddings=parts[i])
                for i in range(3)
            ]
            clip = Clip(Path(f"{len(found)}.mp4"), label, site=str(site))
            found.append(ClipFeatures(clip, "none", str(len(found)), bursts))
    return found


def test_a_real_cue_is_learned_and_trusted():
    bundle = fuse(TEXTURE, some := clips_with(0.5), some[:12], {}, RECIPE)
    rule, scorers = bundle.info.rule, PictureScorers(bundle)
    for features in clips_with(0.5, sites=15)[len(some) :]:
        score = rule.score(scores := scorers.of(features.bursts[0]))
        assert scores.keys() == SIZES.keys()
        assert rule.accepts(score) == features.clip.is_live
        assert not rule.unsure(score)


def test_the_glances_floor_comes_from_attacks_that_it_has_not_seen():
    """With no real cue, memorised attacks score near -1, and rejected unseen ones up to 0."""
    bundle = fuse(TEXTURE, some := clips_with(0.0), some[:12], {}, RECIPE)
    assert bundle.part("glance")["floor"] == pytest.approx(0, abs=0.2)


def test_memorised_clips_do_not_pass_for_accuracy():
    bundle = fuse(TEXTURE, some := clips_with(0.0), some[:12], {}, RECIPE)
    assert bundle.info.provenance["pictures"]["held_out_eer"] > 0.3
    assert bundle.info.rule.terms[0].weight < 3


def test_even_perfect_texture_only_breaks_ties():
    some = clips_with(0.0, texture_cue=5.0)
    rule = fuse(TEXTURE, some, some[:12], {}, RECIPE).info.rule
    assert [rule.score({"texture": cue}) for cue in (-50, -5, 5)] == pytest.approx(
        [-0.1, -0.1, 0.1]
    )


def test_a_dev_split_is_not_fitted_on():
    some = clips_with(0.5)
    dev = [replace(features, clip=replace(features.clip, split="dev")) for features in some[:12]]
    one, other = (fuse(TEXTURE, d + some[12:], d, {}, RECIPE) for d in (dev, dev[:4]))
    assert np.array_equal(one.arrays["context.weight"], other.arrays["context.weight"])


def test_too_few_sites_are_refused():
    some = [t for t in clips_with(0.5, sites=2) if t.clip.is_live or t.clip.site == "0"]
    with pytest.raises(InputError, match="too few sites"):
        fuse(TEXTURE, some, some[:4], {}, replace(RECIPE, dev_by="site"))


def test_neither_a_big_site_nor_a_long_clip_outweighs_the_rest():
    clips = [Clip(Path(str(n)), "live", site="big") for n in range(9)]
    clips += [Clip(Path("a"), "live", site="small"), Clip(Path("b"), "replay", site="small")]
    weights = clip_weights(clips, [1] * 9 + [10, 1])
    np.testing.assert_allclose(
        [part.sum() for part in np.split(weights, [9, 19])], [3 / 8, 1 / 8, 0.5]
    )


def test_a_live_clips_held_view_is_an_attack():
    rows = np.eye(3, dtype=np.float32)
    live, attack = Clip(Path("a"), "live"), Clip(Path("b"), "print")
    head = fit_head({live: {SERVED: rows[:1], "held": rows[1:2]}, attack: {SERVED: rows[2:]}}, [3])
    np.testing.assert_allclose(head.score(rows), [1, -1, -1], atol=0.05)
