"""The shipped weights were trained on the corpus, so these show that they fit the code around them.

They say nothing of accuracy, which docs/model-card.md measures on held-out sites.
"""

import pytest

from livegrain.analysis.recordings import analyze, analyze_frames
from livegrain.messages import State
from livegrain.models.bundle import read_bundle
from livegrain.models.model import load_model
from livegrain.training.recipe import make_recipe
from livegrain.video.codec import through_codec
from testbed import footage


def test_it_is_what_the_fused_method_makes():
    info, recipe = read_bundle("default").info, make_recipe("fused")
    assert info.capture == recipe.capture
    assert make_recipe(**info.provenance["settings"]) == recipe
    assert all(term.weight > 0 for term in info.rule.terms)


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("s01/live-02", "live"),
        ("s29/live-04", "live"),
        ("s04/replay-01", "spoof"),
        ("s16/print-01", "spoof"),
        ("s17/replay-03", "spoof"),
    ],
)
def test_it_judges_its_own_footage(corpus, name, verdict):
    found = analyze(corpus / f"{name}.mp4")
    assert found.verdict == verdict
    assert any(span.authenticated for span in found.timeline) == (verdict == "live")


def test_a_swap_to_the_same_person_on_a_phone_loses_live_within_three_seconds(corpus):
    live, attack = (footage.clip(corpus / f"s06/{name}-01.mp4") for name in ("live", "replay"))
    frames = list(footage.joined(live, attack))
    cut_s = frames[len(live)].time_s
    timeline = analyze_frames(through_codec(frames, "vp8"), load_model()).timeline
    assert cut_s - 0.1 < max(s.end_s for s in timeline if s.state is State.LIVE) < cut_s + 3
    assert timeline[-1].end_s > cut_s + 4
    assert timeline[-1].state in (State.PENDING, State.SPOOF)
