"""The suite's own safeguards, each on a small suite that uses this one's conftest."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
DYING = """
import signal, pytest
from testbed.server import serve

@pytest.fixture(scope="session")
def server():
    with serve(prefix=["prlimit", "--core=0"]) as running:
        yield running

def test_meets_a_dead_server(server):
    server.process.send_signal(signal.SIGSEGV)
    server.process.wait()
    server.api.get("/readyz")

def test_later():
    pass
"""


def suite(folder, source, *options):
    (folder / "test_it.py").write_text(source)
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", "-p", "no:cacheprovider"]
    return subprocess.run([*command, *options, folder], cwd=ROOT, capture_output=True, text=True)


def test_a_skip_can_be_made_a_failure(tmp_path):
    source = "import pytest\ndef test_it():\n    pytest.skip('needs a unicorn')"
    assert suite(tmp_path, source).returncode == 0
    strict = suite(tmp_path, source, "--no-skips")
    assert (strict.returncode, "needs a unicorn" in strict.stdout) == (1, True)


def test_a_dead_servers_last_words_are_shown_with_the_test_that_met_it(tmp_path):
    failure = suite(tmp_path, DYING).stdout.split("warnings summary")[0]
    assert "A server died" in failure
    assert "Fatal Python error: Segmentation fault" in failure
