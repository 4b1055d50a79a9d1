"""Runs roles in this process, or in several that share one HTTP port."""

import contextlib
import gc
import logging
import multiprocessing
import os
import secrets
import signal
import socket
import tempfile
import threading
from collections.abc import Callable, Collection
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

import uvloop
from pydantic import SecretStr

from livegrain.api.schemas import Role
from livegrain.errors import LivegrainError, SetupError
from livegrain_workers.process.group import METRICS_VARIABLE, ProcessGroup, forget_gauges
from livegrain_workers.process.listener import bind, url_of
from livegrain_workers.process.logs import configure_logging
from livegrain_workers.settings import Settings

log = logging.getLogger(__name__)

DEFAULT_PORT = 8000


def launch(settings: Settings, roles: Collection[Role], processes: int = 1) -> None:
    """Returns after SIGINT or SIGTERM."""
    configure_logging(settings.log_level)
    port, lines = settings.port, []
    if "ingest" in roles:
        settings.require_key()
        port = DEFAULT_PORT if port is None else port
    listener = None if port is None else bind(settings.host, port)
    if listener and "ingest" in roles:
        url = url_of(listener, settings)
        lines += [f"Demo:    {url}/"] * settings.demo_on + [f"Console: {url}/console"]
        if settings.api_key is None:
            key = secrets.token_hex(24)
            settings = settings.model_copy(update={"api_key": SecretStr(key)})
            lines.append(f"API key: {key}  (for this run; set LIVEGRAIN_API_KEY to keep one)")

    def announce() -> None:
        if lines:
            print(*lines, sep="\n", flush=True)

    if processes == 1:
        _run(settings, roles, listener, announce)
        return
    with tempfile.TemporaryDirectory(prefix="livegrain-") as folder:
        os.environ[METRICS_VARIABLE] = folder
        _supervise(settings, roles, listener, announce, processes, Path(folder))


def _run(
    settings: Settings,
    roles: Collection[Role],
    listener: socket.socket | None,
    on_ready: Callable[[], None],
    group: ProcessGroup | None = None,
) -> None:
    gc.disable()  # until the node is ready: collecting during the imports costs most of a second
    from livegrain_workers.process.node import run_node

    uvloop.run(run_node(settings, roles, listener, on_ready, group))


def _child(
    settings: Settings,
    roles: Collection[Role],
    listener: socket.socket | None,
    group: ProcessGroup,
    parent: Connection,
) -> None:
    def stop_with_parent() -> None:
        wait([parent])  # readable only once the other end is closed
        os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # until the node takes it over
    os.setpgrp()  # signals come once, from the parent, and not from the terminal as well
    threading.Thread(target=stop_with_parent, daemon=True).start()
    configure_logging(settings.log_level)
    try:
        _run(settings, roles, listener, lambda: parent.send_bytes(b""), group)
    except LivegrainError as error:
        parent.send_bytes(str(error).encode())


def _last_words(pipe: Connection) -> str:
    with pipe, contextlib.suppress(EOFError, OSError):
        if pipe.poll():
            return pipe.recv_bytes().decode()
    return ""


def _supervise(
    settings: Settings,
    roles: Collection[Role],
    listener: socket.socket | None,
    on_ready: Callable[[], None],
    count: int,
    folder: Path,
) -> None:
    """Starts `count` processes, replaces any that dies, and passes a stop signal on."""
    spawn = multiprocessing.get_context("spawn")
    children: dict[int, tuple[BaseProcess, Connection]] = {}
    stop_signal = signal.SIGTERM  # which ends a process that is still starting without a word

    def start(number: int) -> None:
        own = settings.model_copy(
            update={"udp_port": settings.udp_port and settings.udp_port + number}
        )
        ours, theirs = spawn.Pipe()
        group = ProcessGroup(folder, count, number)
        child = spawn.Process(target=_child, args=(own, roles, listener, group, theirs))
        child.start()
        theirs.close()
        children[number] = child, ours

    def terminate(*_: object) -> None:
        raise SystemExit

    signal.signal(signal.SIGTERM, terminate)
    try:
        for number in range(count):
            start(number)
        for _, pipe in children.values():
            try:
                failure = pipe.recv_bytes().decode()
            except EOFError:
                failure = "a worker process died while starting"
            if failure:
                raise SetupError(failure)
        on_ready()
        while True:
            wait([child.sentinel for child, _ in children.values()])
            for number, (child, pipe) in list(children.items()):
                if not child.is_alive():
                    cause = _last_words(pipe) or f"status {child.exitcode}"
                    log.warning("replacing process %s, which exited: %s", child.pid, cause)
                    forget_gauges(folder, child.pid)
                    start(number)
    except KeyboardInterrupt:
        stop_signal = signal.SIGINT
    finally:
        for child, _ in children.values():
            if child.pid and child.is_alive():
                os.kill(child.pid, stop_signal)
        for child, _ in children.values():
            child.join()
