from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livegrain.models.bundle import read_bundle
from livegrain.training.evaluation import metrics
from livegrain.training.evaluation.calibration import Target, choose_threshold, clips_needed
from tests.support.labelled import write_scripts

SCORES = st.lists(st.integers(-6, 6).map(float), min_size=1, max_size=30).map(np.array)
ROWS = [("live", [n, n]) for n in range(1, 21)] + [("print", [n, n]) for n in (-2, 0, 1.5, 4.5)]


@given(SCORES, SCORES, SCORES, st.sampled_from(["bpcer", "apcer"]), st.floats(0.01, 0.49))
def test_the_target_is_met_at_the_least_cost_to_the_other_class(live, one, other, name, rate):
    scores = {"live": live, "print": one, "replay": other}
    cost = "apcer_pooled" if name == "bpcer" else "bpcer"
    chosen = metrics.rates(scores, choose_threshold(scores, Target(name, rate)))
    assert getattr(chosen, name) <= rate + 1e-9
    tried = [metrics.rates(scores, threshold) for threshold in range(-6, 8)]
    assert getattr(chosen, cost) <= min(getattr(t, cost) for t in tried if getattr(t, name) <= rate)


def test_one_percent_takes_three_hundred_clips():
    assert (clips_needed(0.01), clips_needed(0.05)) == (299, 59)


@pytest.mark.parametrize(
    ("target", "threshold", "enough"),
    [
        (("--bpcer", "20%"), 4.75, True),
        (("--bpcer", "0.01"), 0.5, False),
        (("--apcer", "0.25"), 1.75, False),
        (("--eer",), 4.5, None),
    ],
)
def test_a_new_bundle_has_the_threshold(livegrain, scripted, tmp_path, target, threshold, enough):
    before = scripted.read_bytes()
    data = write_scripts(tmp_path / "data", ROWS)
    done = livegrain("calibrate", data, "--model", scripted, *target, "--json")
    assert (done.status, done.json["enough_clips"]) == (0, enough)
    assert any("Too few clips to tell" in w for w in done.json["warnings"]) == (enough is False)
    assert read_bundle("scripted-calibrated.safetensors").info.rule.threshold == threshold
    assert scripted.read_bytes() == before


def test_evaluate_agrees_and_knows_the_clips_chose_the_threshold(livegrain, scripted, tmp_path):
    data = write_scripts(tmp_path / "data", ROWS)
    assert "After" in livegrain("calibrate", data, "--model", scripted, "-o", "new").out
    done = livegrain("evaluate", data, "--model", "new", "--json")
    assert done.json["video"]["rates"]["bpcer"] == 0.05
    assert "24 of the 24 clips went into training or calibrating" in done.json["warnings"][0]


def test_the_input_is_replaced_only_when_asked(livegrain, scripted, tmp_path):
    data = write_scripts(tmp_path / "data", ROWS)
    Path("link").symlink_to(scripted)
    for output in (scripted, "link", data):
        assert livegrain("calibrate", data, "--model", scripted, "-o", output).status == 1
    assert read_bundle(scripted).info.rule.threshold == 0
    assert "part of the package" in livegrain("calibrate", data, "--in-place").err
    assert livegrain("calibrate", data, "--model", scripted, "--in-place").status == 0
    assert read_bundle(scripted).info.rule.threshold == 1.75


def test_the_test_split_never_moves_the_threshold(livegrain, scripted, tmp_path):
    data = write_scripts(tmp_path / "a", [("live", [3, 3], ""), ("live", [1, 1], "test")], "split")
    assert livegrain("calibrate", data, "--model", scripted, "--json").json["threshold"] == 3
    data = write_scripts(tmp_path / "b", [("live", [1, 1], "test")], "split")
    assert "must not be chosen" in livegrain("calibrate", data, "--model", scripted).err


def test_a_threshold_that_falls_with_no_attacks_to_check_it_is_flagged(
    livegrain, scripted, tmp_path
):
    data = write_scripts(tmp_path / "data", [("live", [-4, -4])])
    done = livegrain("calibrate", data, "--model", scripted, "--json")
    assert "cost in APCER is unknown" in done.json["warnings"][-1]
    assert (
        "no attack clip" in livegrain("calibrate", data, "--model", scripted, "--apcer", "1%").err
    )


@pytest.mark.parametrize("rate", ["1", "5", "0", "nan", "50%"])
def test_a_doubtful_rate_is_refused(livegrain, rate):
    with pytest.raises(SystemExit):
        livegrain("calibrate", "data", "--bpcer", rate)
