"""Scripted clips through the real session rules. A burst lasts half a second."""

import math
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from livegrain.analysis.recordings import analyze_observations
from livegrain.messages import FaceStatus, Problem
from livegrain.models.model import load_model
from livegrain.session.votes import Term, VoteRule
from livegrain.spec import PictureSpec
from livegrain.training.datasets.clips import Clip
from livegrain.training.evaluation.continuous import continuous
from livegrain.training.evaluation.presentations import judge, without_overlap
from livegrain.training.extract.features import ClipFeatures
from tests.support.labelled import scripted_bundle, scripted_observations

MODEL = load_model(scripted_bundle())


def judged(*scripts):
    clips = [
        ClipFeatures(Clip(Path(str(at)), label), "none", str(at), scripted_observations(levels))
        for at, (label, levels) in enumerate(scripts)
    ]
    return judge(clips, MODEL)


@given(st.lists(st.sampled_from([-3, -1, 2, 4, None]), max_size=30))
def test_a_clip_is_accepted_exactly_when_analyze_calls_it_live(levels):
    (shown,) = judged(("live", levels))
    analysis = analyze_observations(scripted_observations(levels), MODEL)
    assert shown.windows == analysis.windows
    assert (shown.decision == "accepted") == (analysis.verdict == "live")
    assert (shown.decision == "no decision") == (analysis.score is None)


def test_a_sustained_attack_is_rejected_whatever_the_majority():
    (shown,) = judged(("replay", [1] * 20 + [-3] * 8 + [1] * 20))
    assert (shown.score, shown.decision) == (-3, "rejected")


def test_a_looping_clip_gets_no_decision_as_in_analyze():
    seen = scripted_observations([1] * 6)
    stamps = (replace(seen[-1].stamp, epoch=1, at_s=float(at_s)) for at_s in range(4, 12))
    seen += [FaceStatus(stamp, Problem.LOOPING) for stamp in stamps]
    (shown,) = judge([ClipFeatures(Clip(Path("a"), "replay"), "none", "a", seen)], MODEL)
    analysis = analyze_observations(seen, MODEL)
    assert (analysis.verdict, analysis.reason) == ("inconclusive", "looping")
    assert (shown.decision, shown.reason) == ("no decision", "looping")


def test_an_attack_that_was_never_judged_was_never_detected():
    scripts = [-3] * 4, [None] * 8, [None] * 8, [-3]  # the last is too short for any verdict
    delay = continuous(judged(*(("print", levels) for levels in scripts))).time_to_detect
    assert (delay.trials, delay.reached) == (3, 1)
    assert math.isnan(delay.median_s)


def test_a_tie_denies():
    (shown,) = judged(("live", [9, 1, -3]))
    assert (shown.score, shown.decision) == (-1, "rejected")


def test_the_papers_windows_share_no_burst():
    (shown,) = judged(("live", [1] * 5 + [None] + [1] * 4))
    assert [window.index for window in without_overlap(shown).windows] == [1, 3, 7, 9]


def test_false_alarms_are_episodes_per_hour_of_judged_time():
    good, dip, blip = [1] * 10, [-3] * 4, [-3]
    use = continuous(
        judged(("live", good + dip + good + blip + good + dip + good), ("live", [1, 1]))
    )
    assert (use.live_clips, use.false_alarms, use.interruptions) == (1, 2, 2)
    # 49 bursts, less the four before the third window, and the last frame's 1/15 s.
    assert use.live_s == pytest.approx(22.5 + 1 / 15, abs=1e-3)
    assert use.false_alarms_per_hour.value == pytest.approx(2 * 3600 / use.live_s)
    assert use.authenticated_share == pytest.approx(1 - 5 / use.live_s)


def test_a_missing_face_interrupts_but_is_no_false_alarm():
    use = continuous(judged(("live", [1] * 8 + [None] * 3 + [1] * 8)))
    assert (use.false_alarms, use.interruptions) == (0, 1)


def test_time_to_detect_counts_the_attacks_that_were_missed():
    caught, late, missed = [-3] * 4, [1] * 4 + [-3] * 6, [1] * 10
    use = continuous(judged(("print", caught), ("print", late), ("print", missed)))
    delay = use.time_to_detect
    assert (delay.trials, delay.reached, delay.median_s) == (3, 2, 3.5)
    assert math.isnan(delay.p90_s)
    assert use.attacks_authenticated == 2
    assert use.takeover_to_detect.trials == 0


@pytest.mark.parametrize(("level", "delay_s"), [(-3, 1.5), (-0.5, 2.0)])
def test_a_takeover_must_outvote_the_live_windows(level, delay_s):
    """The window across the cut votes with a blatant attack's, and against a subtle one's."""
    use = continuous(judged(("live", [1] * 8), ("replay", [level] * 8)))
    assert use.takeover_to_lockout.median_s == use.takeover_to_detect.median_s == delay_s


def test_a_takeover_waits_for_the_context_score_that_is_due():
    """With the texture fooled, the swap goes unseen until the next routine wide crop."""
    info = MODEL.bundle.info
    capture = replace(info.capture, pictures=(PictureSpec(),))
    rule = VoteRule(terms=(Term("context"),))
    model = SimpleNamespace(
        bundle=SimpleNamespace(info=replace(info, capture=capture, rule=rule)),
        score_texture=MODEL.score_texture,
        pictures=SimpleNamespace(of=lambda burst: burst.embeddings),
    )
    clips = [
        ClipFeatures(
            Clip(Path(label), label),
            "none",
            label,
            [
                replace(b, embeddings={"context": level})
                for b in scripted_observations([1] * bursts)
            ],
        )
        for label, level, bursts in (("live", 9, 5), ("replay", -9, 12))
    ]
    use = continuous(judge(clips, model))
    assert use.time_to_detect.median_s == 2
    # The last live context is from 0.5 s before the cut, and a majority takes two more windows.
    assert use.takeover_to_lockout.median_s == 2.5 - 0.5
    assert use.takeover_to_detect.median_s == 2.5 - 0.5 + 1
