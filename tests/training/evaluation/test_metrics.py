import gzip
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from livegrain.training.datasets.tables import write_table
from livegrain.training.evaluation import metrics
from livegrain.training.evaluation.score_files import read_scores
from livegrain_workers.cli import main
from testbed import server

SCORES = st.lists(st.integers(-8, 8).map(lambda n: n / 4), min_size=1, max_size=25)
DEV = "label,score\nlive,0.9\nlive,0.7\nlive,0.3\nprint,0.5\nprint,0.2\nreplay,-0.1\n"
TEST = "label,score\nlive,0.5\nlive,0.4\nlive,\nprint,0.5\nprint,0.1\nreplay,0.2\nreplay,-1\n"


@pytest.fixture
def run(tmp_path, capsys):
    def run(*texts, options=("--json",)):
        paths = [tmp_path / f"{i}.csv" for i in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode())
        failed = main(["metrics", *map(str, paths), *options])
        printed = capsys.readouterr()
        return printed.err if failed else json.loads(printed.out)

    return run


def test_rates_worked_out_from_the_definitions(run):
    found = run(DEV, TEST)
    expected = {
        "threshold": 0.5,
        "eer": 1 / 3,
        "bpcer": 1 / 2,
        "apcer": 1 / 2,
        "apcer_pooled": 1 / 4,
        "acer": 1 / 2,
        "hter": 3 / 8,
        "no_decision_live": 1 / 3,
        "no_decision_attack": 0,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert found["worst_kind"] == "print"


def test_replay_mobile_gives_the_published_figures(shared, capsys):
    paths = [str(shared / f"reference/replay-mobile-{part}.csv.gz") for part in ("dev", "test")]
    assert main(["metrics", *paths, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert round(found["threshold"], 5) == 0.39897
    names = ("eer", "apcer_pooled", "bpcer", "hter", "apcer")
    assert [round(100 * found[name], 2) for name in names] == [7.50, 8.20, 7.40, 7.80, 19.87]
    assert found["worst_kind"] == "mattescreen-video"


@given(SCORES, SCORES)
def test_agrees_with_scikit_learn_and_with_trying_every_threshold(live, attack):
    truth, scores = [1] * len(live) + [0] * len(attack), np.array(live + attack)
    assert metrics.auc(live=live, attack=attack) == pytest.approx(roc_auc_score(truth, scores))
    threshold, eer = metrics.equal_error(live=live, attack=attack)
    labelled = {"live": np.array(live), "print": np.array(attack)}
    at = metrics.rates(labelled, threshold)
    assert at.hter == pytest.approx(eer)
    assert at.balanced_accuracy == pytest.approx(
        balanced_accuracy_score(truth, scores >= threshold)
    )
    others = [metrics.rates(labelled, other) for other in np.arange(-9, 10) / 4]
    assert abs(at.apcer - at.bpcer) <= min(abs(o.apcer - o.bpcer) for o in others) + 1e-12


def test_separate_classes_get_a_threshold_between_them():
    assert metrics.equal_error(live=[3, 4], attack=[0, 1, math.nan]) == (2, 0)
    assert metrics.equal_error(live=[math.nextafter(1, 2)], attack=[1])[0] > 1


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: "\ufeffRun 7,\r\n,\r\n" + text.replace("\n", "\r\n\r\n").upper(),
        lambda text: text.replace("live", "Bona fide").replace("-", "\N{MINUS SIGN}"),
        lambda text: text.replace("live,\n", "live,NaN\n").replace(",", "\t"),
    ],
)
def test_score_files_read_the_same_however_they_were_saved(run, save):
    assert run(save(DEV), save(TEST)) == run(DEV, TEST)


@pytest.mark.parametrize(
    ("dev", "message"),
    [
        (DEV.replace("0.7", "high"), "row 3: 'high' is not a number"),
        (DEV.replace("0.7", "0,7"), "row 3: more cells"),
        (DEV.replace("0.7", '"1,234"'), "row 3: the comma in '1,234'"),
        (DEV.replace("0.7", "inf"), "infinite"),
        (DEV.replace("replay", ""), "row 7: the label is empty"),
        (DEV.replace("live", "1"), "needs both live and attack scores; its labels are 1, print"),
        (DEV + "Total,2.5\n", "row 8: 'Total' is a summary"),
        ("label,score\n", "no scores"),
    ],
)
def test_a_bad_score_file_gets_one_line(run, dev, message):
    (line,) = run(dev, TEST).splitlines()
    assert message in line


@pytest.mark.parametrize("written", ['"1,234.5"', '"1.234,5"', '"1 234,5"', "1.2345E+03"])
def test_thousands_marks_are_read_where_they_are_certain(tmp_path, written):
    (tmp_path / "s.csv").write_text(f"label,score\nlive,{written}\n")
    assert read_scores(tmp_path / "s.csv").scores["live"].tolist() == [1234.5]


def test_a_label_that_only_sounds_live_is_an_attack_with_a_warning(run, caplog):
    assert "live-indoor" in run(DEV, TEST + "live-indoor,1\n")["apcer_by_kind"]
    assert "'live-indoor' is counted as a kind of attack" in caplog.text


@given(st.lists(st.tuples(st.sampled_from(["live", "Real", "a, b"]), st.floats(-9, 9)), min_size=1))
def test_the_fast_reader_and_the_careful_one_agree(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("scores") / "s.csv"
    write_table(path, ["label", "score", "threshold", "note"], [(*row, 1, "x") for row in rows])
    plain = read_scores(path)
    path.write_text(path.read_text() + ",,,\n")
    np.testing.assert_equal(plain, read_scores(path))
    assert sum(map(len, plain.margins.values())) == len(rows)


def test_a_rate_with_nothing_to_count_is_null(run):
    found = run("label,score\nlive,1\nlive,-1\n", options=("--threshold", "0", "--json"))
    assert (found["bpcer"], found["apcer"], found["hter"], found["auc"]) == (0.5, None, None, None)


def test_a_cut_off_archive_is_refused(tmp_path, capsys):
    (tmp_path / "s.csv.gz").write_bytes(gzip.compress(DEV.encode())[:-12])
    assert main(["metrics", str(tmp_path / "s.csv.gz"), "--threshold", "0"]) == 1
    assert "s.csv.gz: Compressed file ended" in capsys.readouterr().err


def test_written_text_is_no_formula_and_reads_back(tmp_path):
    write_table(tmp_path / "s.csv", ["label", "score"], [("=1+1", -0.5), ("live", None)])
    assert (tmp_path / "s.csv").read_text().splitlines()[1] == '"\'=1+1",-0.5'
    scores = read_scores(tmp_path / "s.csv").scores
    assert scores["=1+1"].tolist() == [-0.5]
    assert np.isnan(scores["live"]).all()


@pytest.mark.parametrize(
    ("label", "meant"),
    [("liev", "live"), ("Genuin", "genuine"), ("pirnt", "print"), ("warped", None), ("cut", None)],
)
def test_a_misspelt_label_gets_a_warning(livegrain, tmp_path, caplog, label, meant):
    (tmp_path / "s.csv").write_text(f"label,score\nlive,0.9\n{label},0.8\nprint,0.1\n")
    assert livegrain("metrics", "s.csv", "--threshold", 0.5).status == 0
    assert f"did you mean {meant!r}" in caplog.text if meant else not caplog.text


def test_an_accent_is_printed_in_an_ascii_locale(tmp_path):
    (tmp_path / "s.csv").write_text("label,score\nlive,0.9\nécran,0.1\n", encoding="utf-8")
    env = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0}
    command = "metrics", tmp_path / "s.csv", "--threshold", 0.5
    assert "APCER écran" in server.livegrain(*command, env=env).stdout
    assert json.loads(server.livegrain(*command, "--json", env=env).stdout)["worst_kind"] == "écran"
