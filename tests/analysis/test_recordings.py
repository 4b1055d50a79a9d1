"""`analyze` under a policy, with the matcher, and on a photo."""

import json

import PIL.Image
import pytest

from livegrain import InputError, analyze
from testbed.effects import astronaut
from testbed.footage import clip, frozen, joined, scenery, write_video
from testbed.server import livegrain
from testbed.sface import sface_folder


@pytest.fixture(scope="module")
def away_and_back(corpus, tmp_path_factory):
    """Makes a file of a person, 3 s of an empty picture, and then the named clip."""
    first = clip(corpus / "long/s01-1.mp4", seconds=4, fps=8)
    empty = frozen(scenery(0.1, width=first[0].width, height=first[0].height)[0], 3, 8)
    parts = [first, list(empty)]

    def make(name, start_s=0):
        frames = joined(*parts, clip(corpus / name, start_s, 4, fps=8))
        return write_video(tmp_path_factory.mktemp("clips") / "back.mp4", frames)

    return make


def test_the_first_face_is_matched_whenever_the_matcher_is_there(away_and_back, monkeypatch):
    monkeypatch.setenv("LIVEGRAIN_MATCHER_DIR", str(sface_folder()))
    assert analyze(away_and_back("long/s01-1.mp4", 10)).timeline[-1].authenticated
    assert analyze(away_and_back("long/s29-1.mp4")).timeline[-1].state == "different_person"


@pytest.mark.parametrize(("policy", "lapses"), [("standard", True), ('{"away_s": 9}', False)])
def test_the_command_takes_a_policy(away_and_back, policy, lapses):
    env = {"LIVEGRAIN_MATCHER_DIR": sface_folder()}
    path = away_and_back("long/s01-1.mp4", 10)
    timeline = json.loads(livegrain("analyze", "--json", "--policy", policy, path, env=env).stdout)
    assert any(not s["authenticated"] for s in timeline["timeline"] if s["end_s"] > 3) is lapses


def test_a_bad_policy_is_one_line():
    run = livegrain("analyze", "--policy", "lax", "a.mp4", "b.mp4")
    assert (run.returncode, run.stderr.count("policy.preset")) == (1, 1)


def test_a_photo_is_scored_and_authenticates_no_one(tmp_path):
    PIL.Image.fromarray(astronaut().rgb()).save(path := tmp_path / "photo.JPG")
    analysis = analyze(path)
    assert (analysis.score is not None, analysis.timeline) == (True, [])
    with pytest.raises(InputError, match="only video"):
        analyze(path, model="ct-lstm")
