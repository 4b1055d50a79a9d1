import csv
import shutil

import pytest
import torch
from PIL import Image

from livegrain.analysis.recordings import analyze
from livegrain.models.bundle import read_bundle
from livegrain.training.data import load_clips
from livegrain.training.evaluation.studies import STUDIES
from livegrain.training.evaluation.sweep import recipes_of
from livegrain.training.extract.cache import clip_digest
from livegrain.training.extract.inspection import feature_figure, first_face
from livegrain.training.learners.network_fit import choose_device
from livegrain.training.recipe import make_recipe
from livegrain_workers.cli import main
from testbed.footage import scenery, write_video

SMALL_LSTM = "--method ct-lstm --hidden 8+8 --epochs 8 --learning-rate 0.01"


@pytest.fixture
def run(manifest, warm_cache, tmp_path, monkeypatch, capsys):
    """Gives the exit status, the output and the errors. Files land in `tmp_path`."""
    monkeypatch.chdir(tmp_path)

    def command(name, options, data=manifest):
        common = ["--codecs", "none", "--jobs", "1", "--cache", str(warm_cache)]
        status = main([name, str(data), *common * (name != "inspect"), *options.split()])
        return status, *capsys.readouterr()

    return command


@pytest.mark.parametrize(
    "options",
    [
        SMALL_LSTM,
        "--method ct-lstm --hidden 16 --optimiser adam --learning-rate 0.01 --batch-size 2 "
        "--frames 7 --colour-spaces RGB,hsv --colour-bins 8 --points 64 --radius 2 --crop 48",
        "--method lbp --classifier lda",
        "--method mlbp --per-block --classifier chi-square",
        "--method maatta --classifier svm",
    ],
)
def test_each_method_trains_a_bundle_that_analyze_uses(run, manifest, options):
    status, out, err = run("train", options)
    assert status == 0, err
    assert "Wrote model.safetensors" in out
    for site in "ac":
        for label, verdict in (("live", "live"), ("replay", "spoof")):
            found = analyze(manifest.with_name(f"{site}-{label}.mp4"), model="model.safetensors")
            assert found.verdict == verdict


def test_the_seed_decides_every_byte_and_no_model_is_overwritten(run, tmp_path):
    for seed in (1, 1, 2):
        _, _, err = run("train", f"{SMALL_LSTM} --device cpu --seed {seed}")
    first, second, third = (
        (tmp_path / f"model{suffix}.safetensors").read_bytes() for suffix in ("", "-2", "-3")
    )
    assert first == second != third
    assert "Training" in err


def test_test_clips_are_not_read_and_dev_clips_are_not_fitted(run, manifest, tmp_path):
    def trained(dev_site):
        rows = [
            f"{manifest.with_name(f'{site}-{label}.mp4')},{label},{split}"
            for label in ("live", "replay")
            for site, split in (("a", "train"), (dev_site, "dev"))
        ]
        (tmp_path / "unread.mp4").write_text("no video")
        data = tmp_path / "split.csv"
        data.write_text("\n".join(["path,label,split", *rows, "unread.mp4,live,test"]))
        assert run("train", "--method lbp --classifier lda -o out", data)[0] == 0
        used = [clip for clip in load_clips([data]) if clip.split != "test"]
        bundle = read_bundle("out")
        assert bundle.info.provenance["clip_hashes"] == sorted(map(clip_digest, used))
        return bundle

    one, other = trained("b"), trained("c")
    assert one.arrays["texture.weights"].tolist() == other.arrays["texture.weights"].tolist()
    assert one.info.rule.threshold != other.info.rule.threshold


def test_bad_clips_are_named_and_the_rest_train(run, manifest, tmp_path, caplog):
    folder = shutil.copytree(manifest.parent, tmp_path / "clips")
    (folder / "empty.mp4").touch()
    write_video(folder / "hills.mp4", scenery(2))
    with (folder / "clips.csv").open("a") as file:
        file.write("\nempty.mp4,live,a\nhills.mp4,replay,b")
    status, _, _ = run("train", SMALL_LSTM, folder / "clips.csv")
    assert status == 1
    assert "empty.mp4: the file is empty" in caplog.text
    assert "hills.mp4: no whole window (no face)" in caplog.text
    assert read_bundle("model.safetensors").info.provenance["left_out_clips"] == 2


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("train", "--classifier lda", "fused has no setting classifier"),
        ("train", "--method resnet", "no method 'resnet'"),
        ("train", "--points 65", "from 4 to 64"),
        ("train", "--radius 64", "under half the crop"),
        ("train", "--points 0 --colour-bins 0", "both be 0"),
        ("train", "--colour-spaces lab", "colour-spaces"),
        ("train", "--hidden 8+8+8", "hidden"),
        ("train", "--dropout 1", "dropout"),
        ("train", "--learning-rate nan", "learning-rate"),
        ("train", "--method lbp --hidden 8", "no setting hidden"),
        ("train", "--method lbp --classifier lstm", "chi-square, lda or svm"),
        ("train", "-o .", "it is a folder"),
        ("sweep", "--study everything", "no study"),
        ("sweep", "--vary points=8,99", "from 4 to 64"),
        ("inspect", "-o picture.txt", "must end in"),
        ("inspect", "", "not a video"),
    ],
)
def test_a_wrong_request_gets_one_line_and_writes_nothing(run, tmp_path, name, options, words):
    status, _, err = run(name, options)
    assert (status, len(err.splitlines())) == (1, 1)
    assert words in err
    assert not list(tmp_path.iterdir())


def test_the_data_is_never_replaced_by_the_output(run, manifest):
    assert "is also an input" in run("train", f"-o {manifest}")[2]


def test_a_gpu_is_chosen_when_torch_has_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert (choose_device("auto").type, choose_device("cpu").type) == ("cuda", "cpu")


def test_one_layer_takes_the_dropouts_of_table_iv():
    one, two = make_recipe("ct-lstm", hidden=(480,)), make_recipe("ct-lstm")
    assert (one.input_dropout, one.dropout, two.input_dropout, two.dropout) == (0.1, 0.5, 0, 0.4)
    assert make_recipe(**one.settings) == one


def test_every_study_makes_distinct_recipes():
    counts = {name: len(set(recipes_of(rows, {"epochs": 2}))) for name, rows in STUDIES.items()}
    assert counts == {name: len(rows) for name, rows in STUDIES.items()}
    assert (counts["grid"], counts["baselines"]) == (3 * 4 * 4 * 4 * 2, 27)


def test_a_sweep_prints_each_study_and_writes_each_recipe_once(run, tmp_path):
    options = f"{SMALL_LSTM} --study features --vary optimiser=rmsprop,adam --by site --folds all"
    status, out, err = run("sweep", options)
    assert status == 0, err
    assert [line for line in out.splitlines() if line.startswith("#")] == [
        "## features",
        "## optimiser",
    ]
    rows = list(csv.DictReader((tmp_path / "sweep.csv").read_text().splitlines()))
    assert [(row["colour-bins"], row["points"], row["optimiser"]) for row in rows] == [
        ("50", "0", "rmsprop"),
        ("0", "32", "rmsprop"),
        ("50", "32", "rmsprop"),
        ("50", "32", "adam"),
    ]
    assert float(rows[0]["window AUC"]) == 1  # the classes differ in colour


def test_inspect_writes_a_picture(run, manifest, tmp_path):
    clip = manifest.with_name("a-live.mp4")
    assert run("inspect", "-P 8 -R 1 --colour-spaces ycbcr --codec vp8 --at 1", clip)[0] == 0
    assert Image.open(tmp_path / "a-live-features.png").width > 800
    assert "ends at 1.7 s" in run("inspect", "--at 60", clip)[2]
    Image.new("RGB", (320, 240), "grey").save(tmp_path / "wall.png")
    assert "no face" in run("inspect", "", tmp_path / "wall.png")[2]


def test_the_figure_shows_each_channel_at_the_chosen_p_and_r(manifest):
    spec = make_recipe("ct-lstm", lbp_points=12, lbp_radius_px=3).features
    _, rgb = first_face(manifest.with_name("a-live.mp4"), spec)
    axes = feature_figure(rgb, spec, "$title_").axes
    assert [a.get_title() for a in axes[1::4]] == ["H", "S", "V", "Y", "Cb", "Cr"]
    assert axes[3].images[0].get_array().shape == (122, 122)
    assert [bar.get_x() + 0.5 for bar in axes[4].patches] == list(range(14))
    assert sum(bar.get_height() for bar in axes[4].patches) == pytest.approx(1)
