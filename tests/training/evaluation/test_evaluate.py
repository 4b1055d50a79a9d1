import base64
import csv
import json
import re
from pathlib import Path

import pytest

from livegrain.analysis.recordings import analyze
from livegrain.training import fitting
from tests.support.labelled import write_scripts

LDA = ("--method", "lbp", "--classifier", "lda")
MIXED = [
    ("live", [1] * 8, "north", "laptop"),
    ("live", [2] * 8, "north", "laptop"),
    ("live", [-1] * 4, "south", "phone"),
    ("live", [None] * 4, "south", "phone"),
    ("print", [-2] * 8, "north", "laptop"),
    ("replay", [-3] * 8, "north", "laptop"),
    ("replay", [0.5] * 8, "south", "phone"),
]
SITES = [
    (label, [level + site / 10] * 6, f"s{site}")
    for site in range(6)
    for label, level in (("live", 1), ("live", 1.2), ("print", -1))
]


def table(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def fitted(monkeypatch):
    """The clips that each model was made from."""
    calls, fit = [], fitting.fit

    def spy(clips, **options):
        calls.append(clips)
        return fit(clips, **options)

    monkeypatch.setattr(fitting, "fit", spy)
    return calls


def test_a_given_bundle_gets_the_figures_worked_out_on_paper(livegrain, scripted, tmp_path):
    data = write_scripts(tmp_path / "data", MIXED, "site,device")
    done = livegrain("evaluate", data, "--model", scripted, "--json")
    assert (done.status, done.json["warnings"]) == (0, [])
    assert done.json == json.loads(Path("evaluation/summary.json").read_text())
    video, window = done.json["video"]["rates"], done.json["window"]["rates"]
    assert (video["bpcer"], video["no_decision_live"]) == (1 / 3, 1 / 4)
    assert video["apcer_by_kind"] == {"print": 0, "replay": 1 / 2}
    assert (window["bpcer"], window["apcer_pooled"]) == (3 / 17, 7 / 21)
    assert list(done.json["by"]) == ["site", "device"]
    assert done.json["by"]["device"]["phone"]["video"]["acer"] == 1
    assert table("evaluation/scores.csv")[3]["reason"] == "no_face"
    for name, rates in (("scores", video), ("windows", window)):
        again = livegrain("metrics", f"evaluation/{name}.csv", "--json").json
        assert {key: again[key] for key in rates} == rates

    paper = livegrain("evaluate", data, "--model", scripted, "--no-overlap", "--json").json
    assert paper["window"]["rates"]["bpcer"] == 2 / 10
    assert paper["continuous"] == done.json["continuous"]
    assert len(table("evaluation/windows.csv")) > len(table("evaluation-2/windows.csv"))


def test_the_page_stands_alone_and_users_text_stays_text(livegrain, scripted, tmp_path):
    rows = [
        (*row[:2], "<script>alert(1)</script>" if row[2] == "north" else "=1+1") for row in MIXED
    ]
    data = write_scripts(tmp_path / "data", rows, "site")
    assert "33.33%  1 of 3 rejected" in livegrain("evaluate", data, "--model", scripted).out
    page = Path("evaluation/report.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert not re.search(r"\bnan\b", re.sub(r'"data:[^"]*"', "", page))
    images = re.findall(r'src="([^"]*)"', page)
    assert len(images) == 3
    for image in images:
        svg = base64.b64decode(image.removeprefix("data:image/svg+xml;base64,"), validate=True)
        assert b"<svg" in svg
        assert b"<image" not in svg
    assert table("evaluation/scores.csv")[2]["site"] == "'=1+1"


@pytest.mark.parametrize("row", [("live", [1] * 8), ("print", [1, 1]), ("live", [None])])
def test_one_clip_is_enough_for_a_report(livegrain, scripted, tmp_path, row):
    done = livegrain("evaluate", write_scripts(tmp_path / "data", [row]), "--model", scripted)
    assert done.status == 0
    page = re.sub(r'"data:[^"]*"', "", Path("evaluation/report.html").read_text())
    assert "n/a" in page
    assert not re.search(r"\bnan\b", page + done.out)


def test_cross_validation_never_fits_on_a_tested_site(livegrain, scripted, tmp_path, fitted):
    data = write_scripts(tmp_path / "data", SITES, "site")
    done = livegrain("evaluate", data, *LDA, "--folds", 3, "--json")
    assert "by site in 3 folds" in done.json["design"]
    assert (done.json["warnings"], done.json["video"]["rates"]["acer"]) == ([], 0)
    rows = table("evaluation/scores.csv")
    assert len(rows) == len({row["path"] for row in rows}) == len(SITES)
    assert len(fitted) == 3
    for fold, clips in enumerate(fitted, 1):
        tested = {row["site"] for row in rows if row["fold"] == str(fold)}
        assert tested == {row["site"] for row in rows} - {clip.site for clip in clips}
    assert "Standard deviation" in Path("evaluation/report.html").read_text()


def test_folds_by_clip_come_with_a_warning(livegrain, scripted, tmp_path):
    data = write_scripts(tmp_path / "data", [row[:2] for row in SITES])
    (warning,) = livegrain("evaluate", data, *LDA, "--folds", 2, "--json").json["warnings"]
    assert "Give each clip a subject and a site" in warning


def test_a_test_split_is_kept_from_fitting(livegrain, scripted, tmp_path, fitted):
    data = write_scripts(tmp_path / "data", SITES, "site")
    assert livegrain("evaluate", data, *LDA, "--hold-out", "s5").status == 0
    assert {clip.site for clip in fitted[0]} == {"s0", "s1", "s2", "s3", "s4"}
    assert {row["site"] for row in table("evaluation/scores.csv")} == {"s5"}


def test_the_threshold_can_come_from_the_dev_split(livegrain, scripted, tmp_path):
    rows = [("live", [5, 5], "dev"), ("print", [3, 3], "dev"), ("live", [3.5, 3.5], "test")]
    data = write_scripts(tmp_path / "data", rows, "split")
    done = livegrain("evaluate", data, "--model", scripted, "--threshold", "dev", "--json")
    assert done.json["trials"][0]["threshold"] == 4
    assert done.json["video"]["rates"]["counts"] == {
        "live": {"accepted": 0, "rejected": 1, "undecided": 0}
    }


def test_the_report_names_one_model_and_counts_the_attacks_missed(livegrain, scripted, tmp_path):
    data = write_scripts(tmp_path / "data", MIXED, "site,device")
    done = livegrain("evaluate", data, "--model", scripted, "--threshold", 0.25, "--json")
    page = Path("evaluation/report.html").read_text()
    assert set(re.findall(r"\w+-[0-9a-f]{12}\b", page)) == {done.json["method"]}
    assert "1 never detected" in page


def test_clips_that_trained_the_bundle_are_noticed_under_any_name(
    livegrain, scripted, tmp_path, caplog
):
    assert livegrain("train", write_scripts(tmp_path / "old", SITES, "site"), *LDA).status == 0
    data = write_scripts(tmp_path / "new", MIXED, "site,device")
    (tmp_path / "old/7.mp4").replace(tmp_path / "new/0.mp4")
    livegrain("evaluate", data, "--model", "model.safetensors")
    for text in (caplog.text, Path("evaluation/report.html").read_text()):
        assert "1 of the 7 clips went into training" in text


def test_an_unreadable_clip_is_counted_and_named(livegrain, scripted, tmp_path):
    data = write_scripts(tmp_path / "data", MIXED, "site,device")
    (tmp_path / "data/4.mp4").write_text("cut off")
    done = livegrain("evaluate", data, "--model", scripted, "--json")
    assert (done.status, done.json["video"]["rates"]["no_decision_attack"]) == (1, 1 / 3)
    assert "4.mp4: not a video" in done.json["warnings"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--model", "ct-lstm", "--by", "site"), "Give one kind or the other"),
        (("--model", "scripted.safetensors", "--threshold", "dev"), "needs data with a dev split"),
        (("--output", "data/0.mp4"), "cannot write"),
        (("--by", "site", "--hold-out", "north"), "cannot go with --hold-out"),
        (("--by", "dataset"), "all from one dataset"),
        (("--protocol", "1"), "needs a public dataset"),
    ],
)
def test_a_wrong_request_is_refused_before_any_work(
    livegrain, scripted, tmp_path, options, message
):
    done = livegrain("evaluate", write_scripts(tmp_path / "data", MIXED, "site,device"), *options)
    assert done.status == 1
    assert message in done.err
    assert not Path("cache").exists()


@pytest.mark.parametrize("model", ["default", "ct-lstm"])
def test_real_clips_score_as_they_do_in_analyze(livegrain, corpus, model):
    clips = {corpus / "s09/live-01.mp4": "live", corpus / "s04/replay-01.mp4": "replay"}
    Path("real.csv").write_text("path,label\n" + "\n".join(f"{p},{k}" for p, k in clips.items()))
    assert livegrain("evaluate", "real.csv", "--model", model, "--codecs", "none").status == 0
    expected = [window for path in clips for window in analyze(path, model=model).windows]
    assert len(expected) > 6
    rows = table("evaluation/windows.csv")
    found = [float(row["texture"]) for row in rows]
    assert found == pytest.approx([window.scores["texture"] for window in expected], abs=1e-3)
    # Later windows may differ, where a change in the picture brings a context score forward.
    found = [float(row["score"]) for row in rows[:3]]
    assert found == pytest.approx([window.score for window in expected[:3]], abs=1e-3)
