import json
import re
import socket
import ssl
import subprocess
import sys

import httpx
import pytest
import trustme

from livegrain_workers.settings import Settings
from testbed.footage import scenery, write_video
from testbed.server import KEY, Process, livegrain
from testbed.waiting import free_port, wait_until


def assert_one_line(run, *words):
    assert run.returncode == 1
    assert run.stderr.count("\n") == 1, run.stderr
    assert all(word in run.stderr for word in words), run.stderr


def test_help_loads_nothing_heavy():
    script = """
import contextlib, sys
from livegrain_workers.cli import main
with contextlib.suppress(SystemExit):
    main(["--help"])
sys.exit(sorted({"numpy", "torch", "pydantic", "av"} & sys.modules.keys()) or 0)
"""
    run = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert "analyze" in run.stdout


def test_a_bad_file_does_not_stop_the_others(tmp_path):
    (tmp_path / "empty.mp4").touch()
    write_video(tmp_path / "room.mp4", scenery(3))
    paths = [tmp_path / name for name in ("empty.mp4", "missing.mp4", "room.mp4")]
    run = livegrain("analyze", "--json", *paths)
    assert run.returncode == 1
    first, second = run.stderr.splitlines()
    assert str(paths[0]) in first
    assert str(paths[1]) in second
    result = json.loads(run.stdout)
    assert (result["verdict"], result["score"], result["reason"]) == (
        "inconclusive",
        None,
        "no_face",
    )
    assert result["timeline"][-1]["state"] == "no_face"


def test_analyze_tells_a_person_from_a_replay(corpus):
    run = livegrain("analyze", "--json", corpus / "s01/live-01.mp4", corpus / "s04/replay-03.mp4")
    live, replay = map(json.loads, run.stdout.splitlines())
    assert (live["verdict"], replay["verdict"], run.stderr) == ("live", "spoof", "")
    assert live["timeline"][-1]["authenticated"]
    assert not any(span["authenticated"] for span in replay["timeline"])


@pytest.mark.parametrize(
    ("arguments", "env", "words"),
    [
        (["serve", "--host", "0.0.0.0"], {}, ["LIVEGRAIN_API_KEY"]),
        (["serve", "--host", "0.0.0.0"], {"LIVEGRAIN_API_KEY": "short"}, ["16 characters"]),
        (["serve"], {"LIVEGRAIN_APIKEY": "x"}, ["did you mean LIVEGRAIN_API_KEY"]),
        (["serve"], {"LIVEGRAIN_MAX_SESSIONS": "many"}, ["LIVEGRAIN_MAX_SESSIONS", "integer"]),
        (["serve"], {"LIVEGRAIN_WEBHOOK_URLS": "http://127.0.0.1/"}, ["LIVEGRAIN_WEBHOOK_SECRET"]),
        (["serve", "--port", "0", "--model", __file__], {}, [__file__, "bundle"]),
        (["worker", "lbp"], {}, ["--redis"]),
    ],
)
def test_a_bad_setting_is_named_in_one_line(arguments, env, words):
    assert_one_line(livegrain(*arguments, env=env), *words)


def test_an_unreachable_redis_and_a_busy_port_are_named_in_one_line():
    address = f"127.0.0.1:{free_port()}"
    assert_one_line(livegrain("serve", "--port", 0, "--redis", f"redis://{address}"), address)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_one_line(livegrain("serve", "--port", taken.getsockname()[1]), "--port")


def test_a_missing_system_library_is_named_with_its_package(tmp_path):
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object')")
    assert_one_line(livegrain("analyze", "clip.mp4", env={"PYTHONPATH": tmp_path}), "libgl1")


def test_a_missing_backbone_stops_the_command_rather_than_weakening_it(tmp_path):
    run = livegrain("serve", "--port", 0, env={"LIVEGRAIN_BACKBONE_DIR": tmp_path})
    assert_one_line(run, str(tmp_path), "dinov2")


def test_with_no_settings_a_working_key_is_printed(redis):
    with Process("worker", "ingest", "--redis", redis.url, env={"LIVEGRAIN_API_KEY": ""}) as server:
        key = wait_until(lambda: re.search(r"API key: (\w+)", server.output), "the key")[1]
        assert f"{server.url}/" in server.output
        headers = {"authorization": f"Bearer {key}"}
        assert server.api.get("/v1/sessions", headers=headers).status_code == 200


def test_tls_is_served_directly_and_the_demo_can_be_off(redis, tmp_path):
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    pem = tmp_path / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    env = {"LIVEGRAIN_TLS_CERT": pem, "LIVEGRAIN_TLS_KEY": pem, "LIVEGRAIN_DEMO": "false"}
    with Process("worker", "ingest", "--redis", redis.url, env=env) as server:
        url = f"https://127.0.0.1:{server.port}"
        wait_until(lambda: url in server.output, "the address")
        with httpx.Client(base_url=url, verify=trust) as https:
            assert https.post("/demo/sessions").status_code == 404
            assert https.get("/", follow_redirects=True).url.path == "/console"
            assert https.get("/v1/workers", headers={"authorization": f"Bearer {KEY}"}).is_success


def test_the_demo_is_off_beyond_loopback():
    assert [Settings(host=h).demo_on for h in ("localhost", "::1", "0.0.0.0")] == [
        True,
        True,
        False,
    ]
