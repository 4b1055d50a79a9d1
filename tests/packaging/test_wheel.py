import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from testbed.footage import scenery, write_video
from testbed.server import livegrain, serve

ROOT = Path(__file__).parents[2]


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Settings under which the wheel's files, and not the checkout's, are the ones imported."""
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    monkeypatch.chdir(tmp_path)
    where = [sys.executable, "-c", "import livegrain; print(livegrain.__file__)"]
    env = {"PYTHONPATH": str(site)}
    assert subprocess.check_output(where, env=env, text=True).startswith(str(site))
    return env


def test_the_wheel_serves_and_analyzes_outside_the_checkout(installed, tmp_path):
    (tmp_path / "pipeline.py").write_text("raise SystemExit('a user may have this file')")
    write_video(tmp_path / "room.mp4", scenery(3))
    run = livegrain("analyze", "--json", "room.mp4", env=installed)
    assert json.loads(run.stdout)["reason"] == "no_face", run.stderr
    with serve(env=installed) as server:
        for path in ("/", "/console", "/livegrain-camera.js", "/static/camera/element.js"):
            assert server.api.get(path).status_code == 200
