import socket

import pytest

from livegrain.errors import SetupError
from livegrain_workers.doctor import network
from livegrain_workers.settings import Settings
from testbed.redis import redis_server
from testbed.server import KEY, livegrain, workers
from testbed.waiting import free_port, wait_until
from tests.support.certificates import write_certificate


def doctor(*arguments, **env):
    """The exit status, and the report with its columns closed up."""
    done = livegrain("doctor", *arguments, env=env)
    assert "Traceback" not in done.stderr
    return done.returncode, "\n".join(" ".join(line.split()) for line in done.stdout.splitlines())


def test_it_passes_a_sound_deployment_and_names_a_role_with_another_model(marker_model):
    with redis_server() as redis, workers(redis.url, "ingest", "inference", env=marker_model) as up:
        arguments = "--redis", redis.url, "--port", up[0].port

        def listed(count):
            wait_until(lambda: len(up[0].api.get("/v1/workers").json()["workers"]) == count, "all")

        with workers(redis.url, "lbp", env={"LIVEGRAIN_MODEL": "ct-lstm"}):
            listed(3)
            status, report = doctor(*arguments, **marker_model)
        assert status == 1
        assert "FAIL workers lbp: none is ready with marker-" in report
        assert "some run ct-lstm-" in report
        assert report.count("FAIL") == 1

        with workers(redis.url, "lbp", env=marker_model):
            redis.client.config_set("save", "3600 1")
            status, report = doctor(*arguments, LIVEGRAIN_API_KEY=KEY, **marker_model)
        assert status == 0
        assert "held by a server that is ready" in report
        assert "warn Redis it writes face crops to disk" in report


def test_it_reports_every_failure_at_once_and_no_secret(tmp_path):
    certificate, key = write_certificate(tmp_path, days_left=-1)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        status, report = doctor(
            "--redis",
            f"redis://:hunter2@127.0.0.1:{free_port()}",
            "--port",
            tcp.getsockname()[1],
            HF_HUB_CACHE=tmp_path,
            LIVEGRAIN_UDP_PORT=udp.getsockname()[1],
            LIVEGRAIN_TLS_CERT=certificate,
            LIVEGRAIN_TLS_KEY=key,
        )
    assert status == 1
    for subject in ("model", "Redis", "HTTP port", "UDP port", "TLS"):
        assert f"FAIL {subject} " in report
    assert "livegrain prepare`" in report
    assert "hunter2" not in report


def test_a_certificate_must_fit_its_key_and_have_time_left(tmp_path):
    def grade(certificate, key):
        return next(network.tls(Settings(tls_cert=certificate, tls_key=key))).grade

    sound, ending = write_certificate(tmp_path), write_certificate(tmp_path, "old", days_left=3)
    assert (grade(*sound), grade(*ending)) == ("ok", "warn")
    with pytest.raises(SetupError, match="not a PEM certificate and its key"):
        grade(sound[0], ending[1])
