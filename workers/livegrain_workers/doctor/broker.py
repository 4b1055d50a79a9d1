"""Whether Redis allows what the workers do, and whether every role is there."""

import asyncio
import secrets
import time
from collections.abc import Iterator
from typing import Any, get_args

from redis import Redis, RedisError

from livegrain.api.schemas import Role, Worker
from livegrain.broker import open_broker
from livegrain.broker.redis import TIMEOUT_S
from livegrain.errors import LivegrainError
from livegrain.models.bundle import read_bundle
from livegrain_workers.doctor.finding import Finding
from livegrain_workers.settings import Settings
from livegrain_workers.storage.registry import list_workers


def redis(settings: Settings) -> Iterator[Finding]:
    if settings.redis is None:
        yield Finding("ok", "none is set, and `livegrain serve` needs none")
        return
    round_trip_s = asyncio.run(_exercise(settings.redis))
    yield Finding("ok", f"every operation works; a round trip takes {1000 * round_trip_s:.1f} ms")
    try:
        with Redis.from_url(settings.redis, protocol=2, socket_timeout=TIMEOUT_S) as client:
            config: Any = client.config_get("save", "appendonly", "maxmemory-policy")
    except RedisError:
        yield Finding("warn", "its configuration cannot be read; make sure that persistence is off")
        return
    if config.get("save") or config.get("appendonly") == "yes":
        yield Finding("warn", 'it writes face crops to disk; set `save ""` and `appendonly no`')
    if config.get("maxmemory-policy", "noeviction") != "noeviction":
        yield Finding("warn", "it may evict open sessions; set `maxmemory-policy noeviction`")


def workers(settings: Settings) -> Iterator[Finding]:
    if settings.redis is None:
        return
    try:
        model = read_bundle(settings.model).version
        found = asyncio.run(_registered_workers(settings.redis))
    except LivegrainError:
        yield Finding("warn", "not checked, because of a failure above")
        return
    if not found:
        yield Finding("warn", "none is running on this Redis")
        return
    for role in get_args(Role):
        ready = sum(w.role == role and w.model == model and w.ready for w in found)
        others = sorted({w.model for w in found if w.role == role} - {model})
        unlike = f"; some run {', '.join(others)}" if others else ""
        if ready:
            yield Finding("warn" if others else "ok", f"{role}: {ready} ready{unlike}")
        else:
            remedy = f"start `livegrain worker {role}` with the same --model"
            yield Finding("FAIL", f"{role}: none is ready with {model}{unlike}; {remedy}")


async def _registered_workers(url: str) -> list[Worker]:
    async with open_broker(url) as broker:
        return await list_workers(broker)


async def _exercise(url: str) -> float:
    """Makes each kind of call, on keys of its own, since an ACL may allow only some."""
    record, stream, queue = (f"doctor:{secrets.token_hex(8)}" for _ in range(3))
    async with open_broker(url) as broker:
        await broker.append(stream, b"entry")
        await broker.read(stream, 1, 0.1)
        await broker.put({record: b"old"}, 10)
        await broker.swap(record, b"old", b"new", 10, [b"change"], [b"vote"])
        await broker.get([record])
        await broker.log(record, 0, 1)
        await broker.delete(record)
        await broker.schedule(queue, {"member": 0})
        await broker.claim(queue, 1, 10)
        await broker.unschedule(queue, *await broker.members(queue))
        started_s = time.monotonic()
        await broker.ping()
        return time.monotonic() - started_s
