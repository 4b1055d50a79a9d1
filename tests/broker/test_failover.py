"""A single Redis that still answers, but no longer takes writes."""

import asyncio
import contextlib

import pytest

from livegrain.broker import open_broker
from livegrain.errors import UnavailableError
from testbed.media import until
from testbed.redis import redis_server
from testbed.server import workers
from testbed.waiting import wait_until


@contextlib.asynccontextmanager
async def one_address(primary_port):
    """As a load balancer does, it leaves open connections with the server that they reached."""

    async def pipe(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", primary_port())
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    with contextlib.closing(await asyncio.start_server(relay, "127.0.0.1", 0)) as server:
        yield f"redis://127.0.0.1:{server.sockets[0].getsockname()[1]}"


async def test_writes_reach_the_new_primary_after_a_failover_behind_one_address(redis):
    with redis_server() as standby:
        primary = redis
        async with one_address(lambda: primary.port) as url, open_broker(url) as broker:
            await asyncio.gather(*(broker.put({"before": b"1"}, 60) for _ in range(5)))
            primary = standby
            redis.client.replicaof("127.0.0.1", standby.port)
            with pytest.raises(UnavailableError, match="read only"):
                await broker.put({"after": b"1"}, 60)
            await until(lambda: standby.client.keys())
            assert all(await asyncio.gather(*(broker.swap(k, None, b"1", 60) for k in "abcde")))


def test_a_full_redis_is_called_full_and_the_server_is_not_ready(redis):
    with workers(redis.url, "ingest") as (server,):
        redis.client.config_set("maxmemory", 1)
        refused, ready = (
            server.api.post("/v1/sessions", json={"mode": "check"}),
            server.api.get("/readyz"),
        )
        assert (refused.status_code, ready.status_code) == (503, 503)
        assert "out of memory" in refused.text
        assert "out of memory" in ready.text
        redis.client.config_set("maxmemory", 0)
        wait_until(lambda: server.api.get("/readyz").is_success, "the server to be ready again")
