"""Real livegrain processes on loopback."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import ClassVar

import httpx

from testbed.waiting import free_port, wait_until

KEY = "a-key-for-tests-only-0123456789"
# A recording cannot answer a challenge, and a machine may or may not have the face matcher.
PASSIVE = {"mode": "continuous", "challenge": False, "match": "none"}
COMMAND = [sys.executable, "-m", "livegrain_workers"]


def environment(**settings):
    """This process's environment, with no livegrain setting but those given."""
    kept = {name: v for name, v in os.environ.items() if not name.startswith("LIVEGRAIN_")}
    return {**kept, **{name: str(value) for name, value in settings.items()}}


def livegrain(*arguments, env=None):
    """Runs a command to its end."""
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(**env or {}), capture_output=True, text=True, timeout=240
    )


class Process:
    """`livegrain ARGUMENTS --port N`, with the API key `key` unless `env` has another.

    Its standard error, with the fault handler's tracebacks, outlives it if it dies by itself.
    """

    entered: ClassVar[set] = set()

    def __init__(self, *arguments, env=None, prefix=(), port=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._env = environment(
            **{"LIVEGRAIN_API_KEY": KEY, "PYTHONFAULTHANDLER": 1, **(env or {})}
        )
        self.key = self._env["LIVEGRAIN_API_KEY"]
        self._command = [*prefix, *COMMAND, *arguments, "--port", str(self.port)]
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name) / "output"
        headers = {"authorization": f"Bearer {self.key}"} if self.key else {}
        self.api = httpx.Client(base_url=self.url, headers=headers, timeout=30)

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    @property
    def death_report(self):
        """How it died and all that it said, or None while it runs or if it was told to stop."""
        if self._killed or self.process.poll() in (None, 0):
            return None
        return f"{self._command} died with status {self.process.returncode}:\n{self.output}"

    def start(self):
        self._killed = False
        with self._log.open("a") as log:
            self.process = subprocess.Popen(self._command, env=self._env, stdout=log, stderr=log)
        return self

    def wait_ready(self):
        def ready():
            assert self.process.poll() is None, self.output
            with contextlib.suppress(httpx.TransportError):
                return self.api.get("/readyz").is_success

        wait_until(ready, "livegrain to be ready", 180)
        return self

    def kill(self):
        self._killed = self._killed or self.process.poll() is None
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.entered.add(self.start())
        return self

    def __exit__(self, *_):
        self.entered.discard(self)
        if death := self.death_report:
            warnings.warn(death, stacklevel=2)  # shown even if no test fails
        self.process.send_signal(signal.SIGCONT)
        self.process.send_signal(signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(15)
        self.kill()
        self.api.close()
        print(self.output)  # pytest shows it when the test fails
        self._folder.cleanup()

    def create(self, **request):
        reply = self.api.post("/v1/sessions", json=PASSIVE | request)
        assert reply.status_code == 201, reply.text
        return reply.json()

    def read(self, session_id):
        return self.api.get(f"/v1/sessions/{session_id}").raise_for_status().json()

    def wait_for(self, session_id, **expected):
        def reached():
            session = self.read(session_id)
            return expected.items() <= session.items() and session

        return wait_until(reached, f"a session with {expected}")


@contextlib.contextmanager
def serve(redis=None, env=None, **options):
    """Every role in one process."""
    arguments = ["--redis", redis, "--processes", "1"] if redis else []
    with Process("serve", *arguments, env=env, **options) as server:
        yield server.wait_ready()


@contextlib.contextmanager
def workers(redis, *roles, env=None):
    """A process for each role, in the order given."""
    with contextlib.ExitStack() as stack:
        started = [
            stack.enter_context(Process("worker", role, "--redis", redis, env=env))
            for role in roles
        ]
        yield [process.wait_ready() for process in started]
