"""Connections come and go against Redis and a process for each role. Prints memory and lag.

python -m benchmarks.soak [--minutes 30] [--connections 1000] [--clip FILE ...]
"""

import argparse
import asyncio
import collections
import contextlib
import os
import sys
import time
from pathlib import Path

import httpx
import psutil

from benchmarks.__main__ import CLIPS
from benchmarks.bench import Bench, Stream
from livegrain.errors import LivegrainError
from livegrain_workers.player.sender import Sender
from testbed.inbox import webhook_inbox
from testbed.metrics import samples, total
from testbed.redis import redis_server
from testbed.server import Process
from testbed.visitor import Visitor, http_client

ROLES = ("ingest", "lbp", "inference")
PERIODS = 10
VISIT_S = 5.0
# Short, so that Redis reaches its steady size early in the run.
LIFETIME_S, RETENTION_S = 30, 30
ENDINGS = ("hangs up", "is ended", "is erased", "vanishes") * 4 + ("never connects",)
COLUMNS = (
    "minute",
    "connections",
    *(f"{role} MB" for role in ROLES),
    "Redis MB",
    "keys",
    "open files",
    "bursts",
    "mean lag ms",
    "within 250 ms",
    "load average",
)


async def visit(ingest, recording, ending: str) -> str:
    """One connection. Returns the state that it reached, or how it failed."""
    path = f"{ingest.url}/v1/sessions/"
    try:
        visitor = await Visitor(recording).join(ingest.url, ingest.key, lifetime_s=LIFETIME_S)
        if ending == "never connects":
            async with Sender(recording.loop()) as sender:
                (await visitor.offer(ingest.url, await sender.offer())).raise_for_status()
            return ending
        async with http_client(headers=ingest.api.headers) as api, visitor.connected(ingest.url):
            await asyncio.sleep(VISIT_S)
            state = (await api.get(path + visitor.session)).raise_for_status().json()["state"]
            if ending == "vanishes":
                visitor.loss = 1.0
            elif ending != "hangs up":
                await api.delete(path + visitor.session, params={"erase": ending == "is erased"})
            return state
    except httpx.HTTPStatusError as error:
        return f"status {error.response.status_code}"
    except (httpx.HTTPError, LivegrainError) as error:
        return type(error).__name__


class Gauges:
    def __init__(self, processes, redis) -> None:
        self._inference = processes[-1]
        self._processes = [psutil.Process(each.process.pid) for each in processes]
        self._redis = redis.client
        self._before = samples(self._inference)
        self._started_s = time.monotonic()

    def row(self, connections: int) -> list[object]:
        before, now = self._before, samples(self._inference)
        self._before = now

        def rise(part: str, **labels: str) -> float:
            name = f"livegrain_frame_age_seconds_{part}"
            return total(now, name, **labels) - total(before, name, **labels)

        bursts = rise("count") or float("nan")
        return [
            f"{(time.monotonic() - self._started_s) / 60:.0f}",
            connections,
            *(f"{each.memory_info().rss / 1e6:.0f}" for each in self._processes),
            f"{self._redis.info('memory')['used_memory'] / 1e6:.1f}",
            self._redis.dbsize(),
            sum(each.num_fds() for each in self._processes),
            f"{bursts:.0f}",
            f"{1000 * rise('sum') / bursts:.0f}",
            f"{rise('bucket', le='0.25') / bursts:.1%}",
            f"{os.getloadavg()[0]:.1f}",
        ]


async def soak(processes, redis, recordings, minutes: float, connections: int, show) -> None:
    gauges, outcomes, running = Gauges(processes, redis), collections.Counter(), set()
    show(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    started_s = time.monotonic()
    for number in range(1, connections + 1):
        recording, ending = recordings[number % len(recordings)], ENDINGS[number % len(ENDINGS)]
        running.add(task := asyncio.create_task(visit(processes[0], recording, ending)))
        task.add_done_callback(lambda done: outcomes.update([done.result()]))
        task.add_done_callback(running.discard)
        await asyncio.sleep(started_s + 60 * minutes * number / connections - time.monotonic())
        if number % max(1, connections // PERIODS) == 0:
            row = await asyncio.to_thread(gauges.row, number)
            show(f"| {' | '.join(map(str, row))} |")
    await asyncio.gather(*running)
    show(f"\nAfter {VISIT_S:g} s, the connections were: {dict(outcomes.most_common())}")
    await asyncio.sleep(15)  # the silent ones time out
    show(f"Peers still held: {total(samples(processes[0]), 'livegrain_peers'):.0f}")
    show(f"Keys with no lifetime: {len(redis.immortal_keys())}")
    show(f"Errors logged: {sum(each.output.count('ERROR') for each in processes)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--connections", type=int, default=1000)
    parser.add_argument("--clip", type=Path, action="append", help="a video of one live face")
    args = parser.parse_args()
    recordings = Bench(tuple(args.clip or CLIPS), Path(), quick=False).recordings(Stream())
    table = sys.stdout

    def show(line: str) -> None:
        print(line, file=table, flush=True)

    # The servers' own output goes to standard error.
    with contextlib.redirect_stdout(sys.stderr), redis_server() as redis, webhook_inbox() as inbox:
        env = {**inbox.settings, "LIVEGRAIN_RETENTION_S": RETENTION_S}
        with contextlib.ExitStack() as stack:
            # Linux shares a busy machine out by session, and services have one each.
            processes = [
                Process("worker", role, "--redis", redis.url, env=env, prefix=["setsid"])
                for role in ROLES
            ]
            for process in [stack.enter_context(process) for process in processes]:
                process.wait_ready()
            asyncio.run(soak(processes, redis, recordings, args.minutes, args.connections, show))


if __name__ == "__main__":
    main()
