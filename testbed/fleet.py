"""Redis and a pool of workers for each role, as real processes that a test may harm."""

import contextlib
import signal
import socket
import socketserver
import threading

import psutil

from testbed.oracle import STAGES
from testbed.redis import redis_server
from testbed.server import Process
from testbed.waiting import wait_until


class Cable(socketserver.ThreadingTCPServer):
    """A TCP relay. While it is cut nothing crosses, and what was sent arrives afterwards."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.url = f"redis://127.0.0.1:{self.server_address[1]}"
        self._port = port
        self._whole = threading.Event()
        self._whole.set()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @contextlib.contextmanager
    def cut(self):
        self._whole.clear()
        try:
            yield
        finally:
            self._whole.set()

    def finish_request(self, near, _):
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", self._port)) as far,
        ):
            back = threading.Thread(target=self._carry, args=(far, near), daemon=True)
            back.start()
            self._carry(near, far)
            back.join()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def _carry(self, source, target):
        with contextlib.suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 18):
                self._whole.wait()
                target.sendall(data)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


@contextlib.contextmanager
def paused(*servers):
    """Each of `servers` has a `process`. All have stopped by the time the block starts."""
    processes = [psutil.Process(server.process.pid) for server in servers]
    try:
        for process in processes:
            process.send_signal(signal.SIGSTOP)
        wait_until(lambda: all(p.status() == psutil.STATUS_STOPPED for p in processes), "a pause")
        yield
    finally:
        for process in processes:
            process.send_signal(signal.SIGCONT)


class Fleet(contextlib.ExitStack):
    """`prefix` goes before each worker's command."""

    def __init__(self, env, each=2, prefix=()):
        super().__init__()
        self._env, self._each, self._prefix = env, each, prefix
        self.workers = {role: [] for role in STAGES}

    def __enter__(self):
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            self.redis = self.enter_context(redis_server())
            self.cables = {role: self.enter_context(Cable(self.redis.port)) for role in STAGES}
            for worker in [self.add(role) for role in STAGES for _ in range(self._each)]:
                worker.wait_ready()
            on_failure.pop_all()
        return self

    @property
    def everyone(self):
        return [worker for pool in self.workers.values() for worker in pool]

    def add(self, role):
        url = self.cables[role].url
        worker = Process("worker", role, "--redis", url, env=self._env, prefix=self._prefix)
        self.workers[role].append(self.enter_context(worker))
        return worker
