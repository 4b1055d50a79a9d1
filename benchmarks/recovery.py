"""How long sessions take to be `live` again, by new video, after a process is killed."""

import contextlib
import os
import signal
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.bench import Bench, Stream
from benchmarks.table import Row
from testbed.browser import chromium, start_demo
from testbed.crowd import Crowd
from testbed.fleet import Fleet, paused
from testbed.footage import back_and_forth, write_y4m
from testbed.redis import redis_server
from testbed.server import Process
from testbed.waiting import wait_until

TARGET_S = 3.0
SESSIONS = 3
AFTERMATH_S = 3.0  # a lost burst can cost the majority a few windows later


def _row(measure: str, waits_s: list[float], target_s: float | None = TARGET_S) -> Row:
    figures = f"median {statistics.median(waits_s):.1f} s, slowest {max(waits_s):.1f} s"
    target = {"target": f"under {target_s:g} s", "met": max(waits_s) < target_s} if target_s else {}
    return Row(f"{measure}, {len(waits_s)} times", figures, **target)


def _moved_s(server: Process, session: str, killed_at: float) -> float:
    """Until the session was last made `live`, by its timeline: polling would add its own delay."""
    spans = server.api.get(f"/v1/sessions/{session}/timeline").json()["spans"]
    lapses_s = [span["end_s"] for span in spans if span["state"] != "live"]
    return server.read(session)["created_at"] + lapses_s[-1] - killed_at


def _players(bench: Bench, tries: int) -> Iterator[Row]:
    # A person who moves about leaves `live` now and then, which would be blamed on the kill.
    recordings = replace(bench, clips=bench.still_clips).recordings(Stream())

    def admit() -> None:
        for number in range(SESSIONS):
            crowd.admit(recordings[number % len(recordings)])

    def wait_s(since_s: float) -> float:
        seen = len(crowd.answers)
        crowd.wait_for_verdicts()
        back_s = time.monotonic()
        time.sleep(AFTERMATH_S)
        lapses = (at for at, session in crowd.answers[seen:] if session["state"] != "live")
        return max([back_s, *(reading.answered_s for reading in lapses)]) - since_s

    with Fleet({}) as fleet, Crowd(fleet.workers["ingest"]) as crowd:
        admit()
        for role in ("lbp", "inference", "ingest"):
            waits_s = []
            for _ in range(tries):
                crowd.wait_for_verdicts()
                holders = [each for each in fleet.workers[role] if each.url == crowd.genuine[0].url]
                victim, killed_s = (holders or fleet.workers[role])[0], time.monotonic()
                if role != "ingest":  # stopped first, so that it dies with a burst in hand
                    victim.process.send_signal(signal.SIGSTOP)
                    time.sleep(0.55)
                moved = [each.session for each in crowd.visitors if each.url == victim.url]
                killed_at = time.time()
                victim.kill()
                crowd.reconnect(victim.url)
                waited_s = wait_s(killed_s)
                victim.start().wait_ready()
                if moved:
                    waited_s = max(_moved_s(victim, session, killed_at) for session in moved)
                waits_s.append(waited_s)
            told = ", senders told at once" if role == "ingest" else ""
            yield _row(f"live again after one of two {role} workers is killed{told}", waits_s)

        waits_s = []
        for _ in range(tries):
            fleet.redis.kill()
            crowd.dismiss()
            fleet.redis.start()
            started_s = time.monotonic()
            admit()
            waits_s.append(wait_s(started_s))
        yield _row("new sessions live after Redis restarts", waits_s, None)
        assert crowd.oracle.false_claims() == []


def _browser(bench: Bench, tries: int, replaced: bool) -> Row:
    """With `replaced`, a new process starts meanwhile, and competes with Chromium for the cores."""

    def holder() -> int | None:
        listed = server.api.get("/v1/workers").json()["workers"]
        holding = [worker for worker in listed if worker["sessions"]]
        return len(listed) == 6 and len(holding) == 1 and int(holding[0]["id"].split("-")[-2])

    waits_s = []
    with (
        tempfile.TemporaryDirectory() as folder,
        redis_server() as redis,
        Process("serve", "--redis", redis.url, "--processes", "2") as server,
        sync_playwright() as playwright,
    ):
        server.api.headers["connection"] = "close"
        server.wait_ready()
        frames = bench.frames(bench.clips[0], Stream().fps)
        lap = back_and_forth(frames, 60)  # no one connection lasts until it is played again
        with chromium(playwright, write_y4m(Path(folder) / "camera.y4m", lap)) as browser:
            session = start_demo(browser.new_page(), server.url)
            for number in range(tries):
                wait_until(lambda n=number: server.output.count("ready: ") == 2 + n, "both", 180)
                victim = wait_until(holder, "the session's process")
                breaks = server.wait_for(session, state="live")["breaks"]
                with contextlib.nullcontext() if replaced else paused(server):  # the supervisor
                    killed_at = time.time()
                    os.kill(victim, signal.SIGKILL)
                    time.sleep(0.5)  # for its connections to close
                    wait_until(lambda b=breaks: server.read(session)["breaks"] > b, "a break")
                    server.wait_for(session, state="live")
                waits_s.append(_moved_s(server, session, killed_at))
    meanwhile = ", while its replacement starts" if replaced else ""
    return _row(f"live again in Chromium after the ingest process is killed{meanwhile}", waits_s)


def rows(bench: Bench) -> Iterator[Row]:
    tries = 1 if bench.quick else 5
    yield from _players(bench, tries)
    for replaced in (False, True):
        yield _browser(bench, tries, replaced)
