"""A real redis-server of the test's own, on loopback."""

import contextlib
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import redis

from testbed.waiting import free_port, wait_until


class RedisServer:
    def __init__(self, folder, arguments, port=None):
        program = shutil.which("redis-server") or shutil.which("valkey-server")
        if program is None:
            pytest.fail("redis-server is not on PATH; install it with `apt install redis-server`")
        self.port = port or free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url, protocol=2, socket_timeout=10)
        self._command = [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._command += ["--dir", folder, *arguments]
        self._log = Path(folder) / "output"

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def start(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log)
        wait_until(self._answers, "redis-server to start")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def immortal_keys(self):
        return [key for key in self.client.scan_iter() if self.client.pttl(key) == -1]

    def _answers(self):
        assert self.process.poll() is None, f"redis-server exited:\n{self.output}"
        try:
            return self.client.ping()
        except redis.AuthenticationError:
            return True
        except redis.ConnectionError:
            return False


@contextlib.contextmanager
def redis_server(*arguments, port=None, check_keys=True):
    """Fails the test if it leaves a key with no lifetime."""
    with tempfile.TemporaryDirectory() as folder:
        server = RedisServer(folder, arguments, port)
        server.start()
        try:
            yield server
            if check_keys and server.process.poll() is None:
                assert server.immortal_keys() == []
        finally:
            if server.process.poll() is not None:
                print(server.output)  # pytest shows it when the test fails
            server.kill()
            server.client.close()
