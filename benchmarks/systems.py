"""The product and the baselines, each as real server processes on one core."""

import asyncio
import contextlib
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass

import httpx
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.bench import CORES, Bench, on_core
from livegrain.models.bundle import read_bundle
from livegrain_workers.player.feed import Feed
from livegrain_workers.player.sender import Sender
from livegrain_workers.player.session import Player, Update
from testbed.redis import redis_server
from testbed.server import Process, environment, serve, workers

_SAMPLING = read_bundle("default").info.capture.features
HOP_S = _SAMPLING.burst_frames / _SAMPLING.fps
ROLES = ("ingest", "lbp", "inference")
_ONE_THREAD = {"OMP_NUM_THREADS": 1, "OPENBLAS_NUM_THREADS": 1}


@dataclass
class Watched:
    """What a session's page was told."""

    id: str
    offered_s: float = 0.0
    first_verdict_s: float | None = None
    went_stale: bool = False

    def on_offer(self) -> None:
        self.offered_s = time.monotonic()

    def on_update(self, update: Update) -> None:
        self.went_stale |= update.state == "stale"
        if self.first_verdict_s is None and update.state in ("live", "spoof"):
            self.first_verdict_s = time.monotonic() - self.offered_s


async def passive_player(server: Process) -> Player:
    """In a new session with no challenge and no face matching, which no baseline has either."""
    session = await asyncio.to_thread(server.create)
    return await Player.join(server.url, token=session["token"])


class Product:
    stagger_s = 1.618 * HOP_S  # the golden ratio spreads any number of sessions evenly over a hop
    settle_s = 3.0

    def __init__(self, workers: list[Process], redis_pid: int | None = None) -> None:
        self.server = workers[0]
        self.pids = [each.process.pid for each in workers] + ([redis_pid] if redis_pid else [])
        self._scorer = workers[-1]
        self.sessions: list[Watched] = []
        self._began_s = 0.0
        self._metrics: dict[tuple[str, str], float] = {}
        self.counted: dict[tuple[str, str], float] = {}  # how each metric rose in the last window

    async def play(self, feed: Feed) -> None:
        player = await passive_player(self.server)
        self.sessions.append(watched := Watched(player.session))
        await player.play(feed, watched.on_update, watched.on_offer)

    async def begin(self) -> None:
        self._metrics = await asyncio.to_thread(self._read_metrics)
        self._began_s = time.time()
        for session in self.sessions:
            session.went_stale = False

    async def served_s(self) -> float:
        """Each vote stands for one hop of video, so what the gates held back does not count."""
        ended_s = time.time()
        fresh = [session.id for session in self.sessions if not session.went_stale]
        after = await asyncio.to_thread(self._read_metrics)
        self.counted = {key: value - self._metrics.get(key, 0) for key, value in after.items()}
        await asyncio.sleep(0.5)  # for the window's last frames to be scored
        return HOP_S * await asyncio.to_thread(self._count_votes, fresh, ended_s)

    def latency_bound_s(self, share: float) -> float:
        """The least bound of the server's histogram that holds `share` of the last window."""
        name = "livegrain_frame_age_seconds_bucket"
        counts = {float(le): count for (each, le), count in self.counted.items() if each == name}
        return min(le for le, count in counts.items() if count >= share * max(counts.values()))

    def _count_votes(self, session_ids: list[str], ended_s: float) -> int:
        replies = (self.server.api.get(f"/v1/sessions/{id_}/votes") for id_ in session_ids)
        votes = (vote for reply in replies for vote in reply.json()["votes"])
        return sum(self._began_s <= vote["at"] < ended_s for vote in votes)

    def _read_metrics(self) -> dict[tuple[str, str], float]:
        families = text_string_to_metric_families(self._scorer.api.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return {(each.name, ",".join(each.labels.values())): each.value for each in samples}


@contextlib.contextmanager
def product(*, on_redis: bool = False) -> Iterator[Product]:
    """`serve`, or Redis and a worker for each role, with no limit on sessions or requests."""
    env = {"LIVEGRAIN_MAX_SESSIONS": 1000, "LIVEGRAIN_MAX_REQUESTS_PER_S": 100_000}
    with contextlib.ExitStack() as stack:
        with on_core(CORES[0]):
            if on_redis:
                redis = stack.enter_context(redis_server())
                running = stack.enter_context(workers(redis.url, *ROLES, env=env))
                system = Product(running, redis.process.pid)
            else:
                system = Product([stack.enter_context(serve(env=env))])
        yield system


class Baseline:
    stagger_s = 0.073
    settle_s = 1.0

    def __init__(self, pid: int, port: int, fps: float, judges: bool) -> None:
        self.pids = [pid]
        self._url = f"http://127.0.0.1:{port}"
        self._fps = fps
        self._judges = judges
        self._began: dict[str, int] = {}

    async def play(self, feed: Feed) -> None:
        async with Sender(feed) as sender:
            await sender.connect((await self._call("POST", await sender.offer())).text)
            await sender.finished()

    async def begin(self) -> None:
        self._began = (await self._call("GET")).json()

    async def served_s(self) -> float:
        """Every frame handled counts, however late, provided that faces are being scored."""
        done = (await self._call("GET")).json()
        if self._judges and done["scores"] == self._began["scores"]:
            return 0.0
        return (done["frames"] - self._began["frames"]) / self._fps

    async def _call(self, method: str, body: str | None = None) -> httpx.Response:
        # Plain HTTP on loopback, and loading certificates would stall the senders.
        async with httpx.AsyncClient(verify=False, trust_env=False, timeout=60) as client:
            return (await client.request(method, self._url, content=body)).raise_for_status()


@contextlib.contextmanager
def baseline(bench: Bench, judge: str, fps: float) -> Iterator[Baseline]:
    command = [sys.executable, "-m", "benchmarks.baselines.server", judge, str(bench.peer_weights)]
    with on_core(CORES[0]):
        process = subprocess.Popen(command, stdout=subprocess.PIPE, env=environment(**_ONE_THREAD))
    with process:
        try:
            assert process.stdout is not None
            yield Baseline(process.pid, int(process.stdout.readline()), fps, judge != "receive")
        finally:
            process.kill()
