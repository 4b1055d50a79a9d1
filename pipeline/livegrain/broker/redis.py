"""The broker on Redis or Redis Cluster: streams with a consumer group, strings, and sorted sets."""

import asyncio
import contextlib
import functools
import itertools
import math
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import RedisClusterException, RedisError, ResponseError

from livegrain.broker.contract import QUEUE_TTL_S, RECENT_ENTRIES, STREAM_MAX_AGE_S, BrokerFullError
from livegrain.errors import SetupError, UnavailableError

TIMEOUT_S = 2.0  # longer than any blocking read
_GROUP = "workers"
_CLOCK_SYNC_S = 1.0

_CREATE_STREAM = """
local made = redis.pcall('XGROUP', 'CREATE', KEYS[1], ARGV[1], '0', 'MKSTREAM')
if made.err and not string.find(made.err, 'BUSYGROUP') then return made end
if redis.call('PTTL', KEYS[1]) < 0 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
"""
_PING = """
local now, written = redis.call('TIME'), redis.pcall('SET', KEYS[1], '', 'PX', 5000)
return {now[1], now[2], written.err or ''}
"""
_SWAP = """
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
local kept, last_logged = tonumber(ARGV[4]), 5 + tonumber(ARGV[5])
if last_logged > 5 then redis.call('RPUSH', KEYS[2], unpack(ARGV, 6, last_logged)) end
if #ARGV > last_logged then
    -- Trimmed without LTRIM, which deployed access lists do not allow.
    if redis.call('RPUSH', KEYS[3], unpack(ARGV, last_logged + 1)) > 2 * kept then
        local recent = redis.call('LRANGE', KEYS[3], -kept, -1)
        redis.call('DEL', KEYS[3])
        redis.call('RPUSH', KEYS[3], unpack(recent))
    end
end
redis.call('PEXPIRE', KEYS[2], ARGV[3])
redis.call('PEXPIRE', KEYS[3], ARGV[3])
return 1
"""
_SCHEDULE = """
redis.call('ZADD', KEYS[1], unpack(ARGV, 2))
redis.call('PEXPIRE', KEYS[1], ARGV[1])
"""
_CLAIM = """
local due = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'LIMIT', 0, ARGV[3])
for _, member in ipairs(due) do redis.call('ZADD', KEYS[1], ARGV[2], member) end
redis.call('PEXPIRE', KEYS[1], ARGV[4])
return due
"""


def _key(name: str) -> str:
    # The braces keep a record and its lists in one cluster slot.
    return f"livegrain:{{{name}}}"


@functools.cache
def _spread_key(name: str) -> str:
    """The key of a stream or a delay queue. Shard `NAME:2/3` falls in the last third of the slots.

    Left to their hashes, three shards would reach all three nodes of a cluster two times in nine.
    """
    shard = re.search(r":(\d+)/(\d+)$", name)
    if shard is None:
        return _key(name)
    number, count = map(int, shard.groups())
    places = (count * key_slot(b"%d" % tag) / REDIS_CLUSTER_HASH_SLOTS for tag in itertools.count())
    tag = next(tag for tag, place in enumerate(places) if 0.25 < place - number < 0.75)
    return f"{_key(str(tag))}:{name}"


def _log_key(name: str) -> str:
    return f"{_key(name)}:log"


def _recent_key(name: str) -> str:
    return f"{_key(name)}:recent"


def _record_keys(name: str) -> list[str]:
    return [_key(name), _log_key(name), _recent_key(name)]


def _ms(seconds: float) -> int:
    return max(1, math.ceil(1000 * seconds))


class RedisBroker:
    """`url` is `redis://`, `rediss://` or `unix://`. Any node of a cluster names the cluster."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._offset_s: float | None = None
        self._syncer: asyncio.Task[None] | None = None
        try:
            parts = urlsplit(url)
            self._redis: Any = self._connect(Redis, retries=0)
        except (ValueError, TypeError) as error:
            raise SetupError(
                "--redis (LIVEGRAIN_REDIS_URL) must look like redis://[user:password@]host:6379"
            ) from error
        self.address = parts.netloc.rpartition("@")[2] or parts.path  # without the password

    def _connect(self, client: type[Redis] | type[RedisCluster], retries: int) -> Any:
        return client.from_url(
            self._url,
            protocol=2,
            socket_timeout=TIMEOUT_S,
            socket_connect_timeout=TIMEOUT_S,
            retry=Retry(NoBackoff(), retries),
            max_connections=2048,
        )

    @contextlib.contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (RedisError, RedisClusterException, OSError) as error:
            full = "maxmemory" in str(error)
            raise (BrokerFullError if full else UnavailableError)(
                f"cannot use Redis at {self.address} (--redis, LIVEGRAIN_REDIS_URL): {error}"
            ) from error

    async def start(self) -> None:
        with self._reaching():
            if b"cluster" in await self._redis.execute_command("HELLO", 2):
                await self._redis.aclose()
                # The one retry is when the client looks for a shard's new primary.
                self._redis = self._connect(RedisCluster, retries=1)
                await self._redis.initialize()
        await self.ping()
        self._syncer = asyncio.create_task(self._keep_time())

    async def close(self) -> None:
        if self._syncer:
            self._syncer.cancel()
        await self._redis.aclose()

    async def ping(self) -> None:
        """Also sets the clock. In a cluster it is that of one slot's node, the same for all."""
        sent_s = time.monotonic()
        seconds, micros, refusal = await self._run(_PING, [_key("clock")])
        # Redis read its clock at some moment of the round trip. The offset moves only as far as
        # that demands, so a slow reply cannot spoil what a quick one showed.
        redis_s = int(seconds) + int(micros) / 1e6
        least_s, most_s = redis_s - time.monotonic(), redis_s - sent_s
        known_s = most_s if self._offset_s is None else self._offset_s
        self._offset_s = min(max(known_s, least_s), most_s)
        if b"READONLY" in refusal and isinstance(self._redis, Redis):
            # After a failover behind one address, only a new connection reaches the new primary.
            await self._redis.connection_pool.disconnect()
        if refusal:
            with self._reaching():
                raise ResponseError(refusal.decode())

    def clock(self) -> float:
        assert self._offset_s is not None, "the broker has not been started"
        return time.monotonic() + self._offset_s

    async def append(self, stream: str, *payloads: bytes) -> None:
        key = _spread_key(stream)
        for _ in range(2):
            oldest_ms = _ms(self.clock() - STREAM_MAX_AGE_S)
            pipe = self._redis.pipeline(transaction=False)
            # Only the script creates a stream, so that none is ever without a lifetime.
            for payload in payloads:
                pipe.xadd(key, {"m": payload}, nomkstream=True, minid=oldest_ms, approximate=False)
            pipe.pexpire(key, _ms(STREAM_MAX_AGE_S))
            with self._reaching():
                ids = await pipe.execute()
            payloads = tuple(
                payload for payload, id_ in zip(payloads, ids, strict=False) if not id_
            )
            if not payloads:
                return
            await self._create(key)

    async def read(self, stream: str, count: int, block_s: float) -> list[bytes]:
        key = _spread_key(stream)
        command = ["XREADGROUP", "GROUP", _GROUP, "any", "COUNT", count, "BLOCK", _ms(block_s)]
        command += ["NOACK", "STREAMS", key, ">"]
        for _ in range(2):
            with self._reaching():
                try:
                    reply = await self._redis.execute_command(*command, **self._route(key))
                    return [fields[b"m"] for _, entries in reply or () for _, fields in entries]
                except ResponseError as error:  # an idle stream expires, with its group
                    if not any(word in str(error) for word in ("NOGROUP", "UNBLOCKED")):
                        raise
            await self._create(key)
        return []

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        if not keys:
            return []
        with self._reaching():
            cluster = isinstance(self._redis, RedisCluster)
            fetch = self._redis.mget_nonatomic if cluster else self._redis.mget
            return list(await fetch([_key(key) for key in keys]))

    async def put(self, values: Mapping[str, bytes], ttl_s: float) -> None:
        pipe = self._redis.pipeline(transaction=False)
        for key, value in values.items():
            pipe.set(_key(key), value, px=_ms(ttl_s))
        with self._reaching():
            await pipe.execute()

    async def swap(
        self,
        key: str,
        old: bytes | None,
        new: bytes,
        ttl_s: float,
        log: Sequence[bytes] = (),
        recent: Sequence[bytes] = (),
    ) -> bool:
        lists: list[bytes | int] = [RECENT_ENTRIES, len(log), *log, *recent]
        return bool(await self._run(_SWAP, _record_keys(key), old or b"", new, _ms(ttl_s), *lists))

    async def recent(self, key: str) -> list[bytes]:
        with self._reaching():
            return list(await self._redis.lrange(_recent_key(key), -RECENT_ENTRIES, -1))

    async def log(self, key: str, start: int, count: int) -> list[bytes]:
        with self._reaching():
            return list(await self._redis.lrange(_log_key(key), start, start + count - 1))

    async def delete(self, *keys: str) -> None:
        with self._reaching():
            for key in keys:
                await self._redis.delete(*_record_keys(key))

    async def schedule(self, queue: str, due_s: dict[str, float], *, add: bool = True) -> None:
        if due_s:
            pairs = [item for member, at_s in due_s.items() for item in (at_s, member)]
            mode = "CH" if add else "XX"
            await self._run(_SCHEDULE, [_spread_key(queue)], _ms(QUEUE_TTL_S), mode, *pairs)

    async def claim(self, queue: str, count: int, lease_s: float) -> list[str]:
        now_s = self.clock()
        due = await self._run(
            _CLAIM, [_spread_key(queue)], now_s, now_s + lease_s, count, _ms(QUEUE_TTL_S)
        )
        return [member.decode() for member in due]

    async def unschedule(self, queue: str, *members: str) -> None:
        if members:
            with self._reaching():
                await self._redis.zrem(_spread_key(queue), *members)

    async def members(self, queue: str) -> list[str]:
        with self._reaching():
            return [
                member.decode() for member in await self._redis.zrange(_spread_key(queue), 0, -1)
            ]

    def _route(self, key: str) -> dict[str, Any]:
        """Or else the cluster client asks one node where a stream's key is, before every read."""
        cluster = isinstance(self._redis, RedisCluster)
        return {"target_nodes": self._redis.get_node_from_key(key)} if cluster else {}

    async def _run(self, script: str, keys: list[str], *args: bytes | str | float) -> Any:
        with self._reaching():
            return await self._redis.eval(script, len(keys), *keys, *args)

    async def _create(self, key: str) -> None:
        await self._run(_CREATE_STREAM, [key], _GROUP, _ms(STREAM_MAX_AGE_S))

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(_CLOCK_SYNC_S)
            with contextlib.suppress(UnavailableError):
                await self.ping()
