"""Two workers on two cores against one, on a Redis stream that was filled beforehand."""

import signal
import statistics
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

import uvloop
from msgspec.structs import replace

from benchmarks.bench import Bench
from benchmarks.table import Row, at_least
from livegrain.broker import open_broker
from livegrain.bursts import Burst
from livegrain.errors import UnavailableError
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.observer import Observer
from livegrain.features.frame import vector_burst
from livegrain.messages import Stamp
from livegrain.models.bundle import Bundle, read_bundle
from livegrain.session.events import Connect
from livegrain.session.record import Session
from livegrain_workers.settings import Settings
from livegrain_workers.storage.sessions import Store, new_session_id
from livegrain_workers.storage.streams import BurstStream
from testbed.metrics import samples, total
from testbed.redis import RedisServer, redis_server
from testbed.server import Process, workers

# Workers drop bursts over 3 s old, and one worker takes longer than that over these.
BURSTS = {"lbp": 6000, "inference": 560}
DATED_AHEAD_S = 5.0
SESSIONS = 40


def _bursts(bench: Bench, bundle: Bundle) -> list[Burst]:
    observer = Observer(bundle.info.capture, FaceDetector(), Stamp(""))
    frames = bench.frames(bench.clips[0], bundle.info.capture.features.fps)
    seen = (each for frame in frames for each in observer.push(frame))
    return [each for each in seen if isinstance(each, Burst)]


async def _fill(url: str, role: str, bundle: Bundle, bursts: Sequence[Burst]) -> None:
    async with open_broker(url) as broker:
        store, rule, now_s = Store(broker, Settings()), bundle.info.rule, broker.clock()
        stream = BurstStream(broker, "crops" if role == "lbp" else "vectors", bundle)
        sessions = []
        for _ in range(SESSIONS):
            new = Session(new_session_id(now_s), bundle.version, rule, now_s, now_s + 60)
            await store.create(new)
            sessions.append(await store.apply(new.id, Connect(bundle.version, rule)))
        for count in range(BURSTS[role]):
            # Sessions are out of step, so wide crops are spread through the stream.
            index, number = divmod(count, SESSIONS)
            burst = bursts[(index + number) % len(bursts)]
            stamp = sessions[number].stamp(broker.clock() + DATED_AHEAD_S)
            await stream.send(replace(burst, stamp=stamp, index=index, pictures_index=0))


def _dropped(running: Sequence[Process]) -> float:
    return sum(total(samples(each), "livegrain_dropped_bursts_total") for each in running)


def _unread(redis: RedisServer, key: bytes) -> int:
    return redis.client.xinfo_groups(key)[0]["lag"]


def _rate(
    redis: RedisServer,
    running: Sequence[Process],
    role: str,
    bundle: Bundle,
    bursts: Sequence[Burst],
) -> float:
    """Bursts a second while the stream has a backlog, so that waking up is not counted."""
    for each in running:
        each.process.send_signal(signal.SIGSTOP)
    uvloop.run(_fill(redis.url, role, bundle, bursts))
    (key,) = redis.client.scan_iter("*crops*" if role == "lbp" else "*vectors*")
    redis.client.expire(key, 60)
    for each in running:
        each.process.send_signal(signal.SIGCONT)
    backlogs = []
    while unread := _unread(redis, key):
        if unread < 0.9 * BURSTS[role]:
            backlogs.append((time.perf_counter(), unread))
        time.sleep(0.05)
    time.sleep(0.5)  # for the batches in hand
    if _dropped(running):
        raise UnavailableError("bursts were dropped as late: is the machine busy?")
    (first_s, first), *_, (last_s, last) = backlogs
    return (first - last) / (last_s - first_s)


def rows(bench: Bench) -> Iterator[Row]:
    bundle = read_bundle("default")
    crops = _bursts(bench, bundle)
    spec = bundle.info.capture.features
    vectors = [vector_burst(burst, spec) for burst in crops]
    for role, bursts in (("lbp", crops), ("inference", vectors)):
        with redis_server() as redis, ExitStack() as stack:
            running: list[Process] = []
            rates = []
            for _ in range(2):
                running += stack.enter_context(workers(redis.url, role))
                trials = range(1 if bench.quick else 3)
                rates.append(
                    statistics.median(_rate(redis, running, role, bundle, bursts) for _ in trials)
                )
        one, two = rates
        measure = f"{role} throughput, two workers and Redis on two cores"
        yield at_least(measure, f"{two:.0f} bursts/s", f"{one:.0f}: one worker", two / one, 1.8)
