"""What the image holds: this environment, after `scripts/trim-to-serving`."""

import json
import os
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from testbed import server as processes
from testbed.footage import scenery, write_video
from testbed.redis import redis_server
from testbed.server import livegrain, serve, workers
from testbed.sface import sface_folder

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module", autouse=True)
def trimmed(tmp_path_factory):
    """Its files are links to this environment's, so deleting them costs nothing."""
    folder = tmp_path_factory.mktemp("serving")
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/*/site-packages")
    site.rmdir()
    bulk = shutil.ignore_patterns("__pycache__", "tests", "test", "include", "*.pyi")
    shutil.copytree(sysconfig.get_path("purelib"), site, ignore=bulk, copy_function=os.symlink)
    subprocess.run([ROOT / "scripts/trim-to-serving", folder], check=True)
    python = str(folder / "bin/python")
    assert subprocess.run([python, "-c", "import torch"], capture_output=True).returncode
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(processes, "COMMAND", [python, *processes.COMMAND[1:]])
        yield


@pytest.fixture
def room(tmp_path):
    write_video(tmp_path / "room.mp4", scenery(3))
    return tmp_path / "room.mp4"


def test_it_prepares_serves_streams_and_checks_itself(room):
    matcher = {"LIVEGRAIN_MATCHER_DIR": sface_folder()}
    assert livegrain("prepare", "--matcher", env=matcher).returncode == 0
    assert livegrain("doctor", "--port", 0, env=matcher).returncode == 0
    with serve() as server:
        run = livegrain("stream", room, "--url", server.url)
        assert "no_face" in run.stdout, run.stderr


def test_each_role_starts():
    with redis_server() as redis, workers(redis.url, "ingest", "lbp", "inference") as started:
        assert all(each.api.get("/readyz").is_success for each in started)


@pytest.mark.parametrize(
    "model", ["default", "ct-lstm", ROOT / "tests/models/format-1.safetensors"]
)
def test_it_judges_a_face(corpus, model):
    run = livegrain("analyze", "--json", "--model", model, corpus / "s01/live-01.mp4")
    assert json.loads(run.stdout)["score"] is not None, run.stderr


@pytest.mark.parametrize("command", ["train", "evaluate", "calibrate", "sweep", "inspect"])
def test_a_training_command_says_what_to_install(command, room):
    run = livegrain(command, room)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1), run.stderr
    assert "TRAINING=1" in run.stderr
