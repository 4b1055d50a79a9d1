import json
from types import SimpleNamespace

import pytest

from livegrain.models.bundle import write_bundle
from livegrain.training.extract import observations
from livegrain.training.progress import warn_once
from livegrain_workers.cli import main
from tests.support.labelled import scripted_bundle, scripted_vectors


@pytest.fixture
def livegrain(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder, and gives its status, its JSON and its complaints."""
    monkeypatch.chdir(tmp_path)
    warn_once.cache_clear()

    def run(*arguments):
        extraction = ["--cache", "cache", "--jobs", "1", "--quiet"] * (arguments[0] != "metrics")
        status = main([*map(str, arguments), *extraction])
        out, err = capsys.readouterr()
        parsed = json.loads(out) if out.startswith("{") else None
        return SimpleNamespace(status=status, out=out, json=parsed, err=err)

    return run


@pytest.fixture
def scripted(tmp_path, monkeypatch):
    """The path of a bundle, and scripted clips in place of video."""
    monkeypatch.setattr(observations, "vectors", scripted_vectors)
    write_bundle(scripted_bundle(), tmp_path / "scripted.safetensors")
    return tmp_path / "scripted.safetensors"
