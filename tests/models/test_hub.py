import hashlib
import os
import subprocess
import sys

import pytest

from livegrain.errors import SetupError
from livegrain.models.backbone import FILENAME, REPO, backbone_path
from livegrain.models.hub import fetch, on_disk
from livegrain.models.model import load_model
from testbed.waiting import free_port

DIGEST = hashlib.sha256(b"weights").hexdigest()


def test_a_named_folder_is_used(tmp_path):
    (tmp_path / "w.bin").write_bytes(b"weights")
    assert fetch("some/repo", "w.bin", DIGEST, tmp_path) == tmp_path / "w.bin"


def test_other_bytes_are_refused_and_left_alone(tmp_path):
    (tmp_path / "w.bin").write_bytes(b"weightz")
    with pytest.raises(SetupError, match=r"w\.bin: its SHA-256 is .*some/repo"):
        fetch("some/repo", "w.bin", DIGEST, tmp_path)
    assert (tmp_path / "w.bin").read_bytes() == b"weightz"


def test_the_default_model_stops_rather_than_do_without_its_backbone(tmp_path):
    backbone_path()  # a copy in the cache must not stand in for the folder that was named
    with pytest.raises(SetupError, match=r"model\.safetensors: No such file.*dinov2-small"):
        load_model("default", tmp_path)


def fetched(hub_port, before="", **settings):
    """In a new process, since the hub's client reads its settings on import."""
    code = f"from livegrain.models.backbone import backbone_path\n{before}\nprint(backbone_path())"
    env = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{hub_port}", "no_proxy": "*"} | settings
    return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)


def test_a_cached_backbone_needs_no_network():
    path = backbone_path()
    watch = "import sys; sys.addaudithook(lambda e, _: e == 'socket.connect' and print(e))"
    assert fetched(free_port(), watch).stdout.split() == [str(path)]


def test_a_new_upload_changes_nothing(tmp_path):
    pinned = backbone_path()
    cache = tmp_path / pinned.parents[2].name
    newer = cache / "snapshots" / ("0" * 40) / FILENAME
    kept = cache / "snapshots" / pinned.parent.name / FILENAME
    for path in (newer, kept, cache / "refs/main"):
        path.parent.mkdir(parents=True)
    newer.write_bytes(b"other weights")
    kept.symlink_to(pinned)
    (cache / "refs/main").write_text(newer.parent.name)
    assert fetched(free_port(), HF_HUB_CACHE=str(tmp_path)).stdout.split() == [str(kept)]


def test_a_copy_on_disk_is_told_from_none(tmp_path):
    backbone_path()
    assert on_disk(REPO, FILENAME)
    assert not on_disk(REPO, FILENAME, tmp_path)
    assert not on_disk("some/repo", "w.bin")
    (tmp_path / "w.bin").touch()
    assert on_disk("some/repo", "w.bin", tmp_path)


def test_an_unreachable_hub_is_a_setup_error(tmp_path):
    no_backoff = "import time; time.sleep = lambda _: None"
    done = fetched(free_port(), no_backoff, HF_HUB_CACHE=str(tmp_path))
    assert "SetupError: cannot download model.safetensors" in done.stderr.splitlines()[-1]
