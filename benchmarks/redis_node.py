"""What a session costs Redis.

The workers' own code makes the calls, with messages of the real size, and only the picture
processing is left out. So one core can stand in for more sessions than it could decode.
"""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.bench import Bench
from benchmarks.table import Row
from livegrain.broker import Broker, open_broker
from livegrain.bursts import Burst, CropBurst, VectorBurst
from livegrain.messages import State
from livegrain.models.bundle import read_bundle
from livegrain.session.events import Connect
from livegrain.session.record import Session
from livegrain.session.verdict import verdict
from livegrain_workers.delivery.expiry import EXPIRE_EVERY_S, visit_due_sessions
from livegrain_workers.delivery.subscriptions import POLL_S, Subscriptions
from livegrain_workers.inference import InferenceWorker
from livegrain_workers.matching import MatcherThread
from livegrain_workers.process.loops import Loops
from livegrain_workers.settings import Settings
from livegrain_workers.storage.registry import RoleStatus
from livegrain_workers.storage.sessions import Store, new_session_id
from livegrain_workers.storage.streams import BurstStream
from testbed.redis import redis_server

SESSIONS_PER_INGEST = 20
CONTEXT_EVERY = 4  # bursts
WARM_UP_S = 6


class Acceptor:
    """Stands in for the model."""

    bundle = read_bundle("default")

    def score_texture(self, batch: np.ndarray) -> np.ndarray:
        return np.full(len(batch), 100.1, np.float32)

    @property
    def pictures(self) -> "Acceptor":
        return self

    def of(self, burst: Burst) -> dict[str, float]:
        return dict.fromkeys(burst.pictures, 100.1)


class Traffic:
    def __init__(self, broker: Broker, loops: Loops) -> None:
        self._loops = loops
        self.store = Store(broker, Settings())
        self.ids: list[str] = []
        capture = Acceptor.bundle.info.capture
        self._features = spec = capture.features
        self._faces = np.zeros((spec.burst_frames, spec.crop_px * 3 // 2, spec.crop_px), np.uint8)
        self._wide = {
            p.name: np.zeros((p.size_px * 3 // 2, p.size_px), np.uint8) for p in capture.pictures
        }
        self._crops = BurstStream(broker, "crops", Acceptor.bundle)
        self._vectors = BurstStream(broker, "vectors", Acceptor.bundle)

    async def add_ingest(self) -> None:
        """A process's worth of sessions, and a worker of each other role to serve them."""
        store, loops = self.store, self._loops
        subscriptions = Subscriptions(store)
        loops.start("subscriptions", subscriptions.poll, POLL_S)
        loops.start("expiry", partial(visit_due_sessions, store), EXPIRE_EVERY_S)
        for read_once in self._crops.readers(RoleStatus("lbp"), self._pass_on):
            loops.start("lbp", read_once)
        inference = InferenceWorker(store.broker, store, Acceptor(), MatcherThread(None))
        for read_once in self._vectors.readers(RoleStatus("inference"), inference.handle):
            loops.start("inference", read_once)
        for _ in range(SESSIONS_PER_INGEST):
            session = await self._open()
            self.ids.append(session.id)
            loops.start("camera", partial(self._film, session))
            loops.start("page", partial(anext, subscriptions.follow(session.id, "browser", 1)))
            loops.start("backend", partial(store.get, session.id), 1)
            await asyncio.sleep(0.03)

    async def _open(self) -> Session:
        bundle, now_s = Acceptor.bundle, self.store.broker.clock()
        rule, id_ = bundle.info.rule, new_session_id(now_s)
        await self.store.create(Session(id_, bundle.version, rule, now_s, now_s + 600))
        return await self.store.apply(id_, Connect(bundle.version, rule))

    async def _film(self, session: Session) -> None:
        hop_s, started_s = self._features.burst_frames / self._features.fps, time.monotonic()
        for index in itertools.count():
            since = index % CONTEXT_EVERY
            stamp, wide = session.stamp(self.store.broker.clock()), {} if since else self._wide
            await self._crops.send(
                CropBurst(
                    stamp=stamp,
                    index=index,
                    frames=self._faces,
                    pictures=wide,
                    pictures_index=index - since,
                )
            )
            await asyncio.sleep(started_s + (index + 1) * hop_s - time.monotonic())

    async def _pass_on(self, bursts: list[Burst]) -> None:
        vectors = np.zeros((self._features.burst_frames, self._features.values), np.float32)
        for burst in bursts:
            shared = {name: getattr(burst, name) for name in Burst.__struct_fields__}
            await self._vectors.send(VectorBurst(vectors=vectors, **shared))


async def _measure(redis, ingests: int, window_s: float) -> list[Row]:
    async with open_broker(redis.url) as broker, contextlib.AsyncExitStack() as stack:
        loops = Loops()
        stack.push_async_callback(loops.stop)
        traffic = Traffic(broker, loops)
        for _ in range(ingests):
            await traffic.add_ingest()
        await asyncio.sleep(WARM_UP_S)
        before, started_s = redis.client.info(), time.monotonic()
        await asyncio.sleep(window_s)
        after, wall_s = redis.client.info(), time.monotonic() - started_s
        sessions = [await traffic.store.get(id_) for id_ in traffic.ids]
        live = sum(verdict(each, broker.clock()).state is State.LIVE for each in sessions)
    count = len(sessions)
    assert live == count, f"only {live} of {count} sessions were kept live: is the machine busy?"

    def rate(*names: str) -> float:
        return sum(after[name] - before[name] for name in names) / wall_s / count

    cpu = rate("used_cpu_sys", "used_cpu_user")
    network = [f"{8e-6 * rate(f'total_net_{way}_bytes'):.1f}" for way in ("input", "output")]
    at = f"Redis with {count} sessions"
    return [
        Row(f"{at}: CPU a session-second", f"{1000 * cpu:.2f} ms, or {1 / cpu:.0f} a core"),
        Row(f"{at}: Mbit/s a session, in and out", " and ".join(network)),
        Row(f"{at}: memory a session", f"{after['used_memory'] / count / 1e6:.1f} MB"),
    ]


def rows(bench: Bench) -> Iterator[Row]:
    for ingests in (2,) if bench.quick else (2, 5):
        with redis_server() as redis:
            yield from asyncio.run(_measure(redis, ingests, bench.window_s))
