"""One suite for both brokers."""

import asyncio
import time

import pytest

from livegrain.broker import STREAM_MAX_AGE_S, open_broker
from livegrain.errors import SetupError, UnavailableError
from testbed.redis import redis_server
from testbed.waiting import free_port


@pytest.fixture(params=["memory", "redis"])
async def broker(request):
    if request.param == "memory":
        async with open_broker() as opened:
            yield opened
    else:
        with redis_server() as server:
            async with open_broker(server.url) as opened:
                yield opened


async def test_a_stream_keeps_order_and_gives_each_entry_once(broker):
    await broker.append("s", b"a", b"b")
    await broker.append("s", b"c")
    assert await broker.read("s", 2, 0.01) == [b"a", b"b"]
    assert await broker.read("other", 2, 0.01) == []
    assert await broker.read("s", 2, 0.01) == [b"c"]
    assert await broker.read("s", 2, 0.01) == []


async def test_waiting_readers_share_a_stream(broker):
    taken = []

    async def reader():
        while len(taken) < 60:
            taken.extend(await broker.read("s", 4, 0.2))

    async def writer():
        for number in range(60):
            await broker.append("s", bytes([number]))
            await asyncio.sleep(0)

    await asyncio.gather(reader(), reader(), reader(), writer())
    assert sorted(taken) == [bytes([number]) for number in range(60)]


async def test_old_entries_go_from_busy_and_idle_streams_and_readers_carry_on(broker):
    for stream in ("busy", "idle"):
        await broker.append(stream, b"old")
    until_s = broker.clock() + STREAM_MAX_AGE_S + 0.3
    while broker.clock() < until_s:
        assert await broker.read("empty", 1, 0.5) == []
        await broker.append("busy", b"new")
    await broker.append("busy", b"new")
    assert set(await broker.read("busy", 100, 0.01)) == {b"new"}
    assert await broker.read("idle", 100, 0.01) == []
    await broker.append("empty", b"again")
    assert await broker.read("empty", 1, 0.5) == [b"again"]


async def test_records_and_their_logs_lapse(broker):
    await broker.put({"brief": b"1"}, 0.05)
    await broker.put({"lasting": b"2"}, 60)
    await broker.swap("logged", None, b"3", 0.05, [b"entry"])
    await asyncio.sleep(0.2)
    assert await broker.get(["brief", "lasting", "logged"]) == [None, b"2", None]
    assert await broker.log("logged", 0, 99) == []


async def test_a_lost_swap_changes_neither_record_nor_log(broker):
    assert await broker.swap("k", None, b"1", 60, [b"a", b"b"])
    assert not await broker.swap("k", None, b"2", 60, [b"x"])
    assert not await broker.swap("k", b"0", b"2", 60, [b"x"])
    assert await broker.swap("k", b"1", b"2", 60, [b"c"])
    assert (await broker.get(["k"]), await broker.log("k", 1, 99)) == ([b"2"], [b"b", b"c"])
    await broker.delete("k")
    assert not await broker.swap("k", b"2", b"3", 60)
    assert (await broker.get(["k"]), await broker.log("k", 0, 99)) == ([None], [])


async def test_racing_swaps_lose_no_update(broker):
    async def add_one():
        while True:
            (old,) = await broker.get(["n"])
            await asyncio.sleep(0)
            new = b"%d" % (int(old or 0) + 1)
            if await broker.swap("n", old, new, 60, [new]):
                return

    await asyncio.gather(*(add_one() for _ in range(20)))
    assert await broker.log("n", 0, 99) == [b"%d" % n for n in range(1, 21)]


async def test_a_claim_is_a_lease(broker):
    now_s = broker.clock()
    await broker.schedule("a", {"second": now_s - 1, "first": now_s - 2, "later": now_s + 600})
    assert await broker.claim("a", 1, 600) == ["first"]
    assert await broker.claim("a", 0, 600) == []
    assert await broker.claim("a", 9, 0.05) == ["second"]
    await asyncio.sleep(0.2)
    assert await broker.claim("a", 9, 600) == ["second"]
    await broker.schedule("a", {"later": 0, "absent": 0}, add=False)
    assert await broker.claim("a", 9, 600) == ["later"]
    await broker.unschedule("a", "first")
    assert sorted(await broker.members("a")) == ["later", "second"]


async def test_a_delay_queue_that_is_only_ever_claimed_from_does_not_lapse():
    with redis_server() as server:
        async with open_broker(server.url) as broker:
            await broker.schedule("a", {"steady": broker.clock() + 600})
            (key,) = set(server.client.keys()) - set(server.client.keys("*clock*"))
            server.client.expire(key, 60)
            await broker.claim("a", 9, 2)
            assert server.client.ttl(key) > 60


async def test_the_redis_broker_keeps_redis_time_and_not_its_own(monkeypatch):
    with redis_server() as server:
        monkeypatch.setattr(time, "time", lambda: 5.0)
        async with open_broker(server.url) as broker:
            assert broker.clock() == pytest.approx(server.client.time()[0], abs=60)
        monkeypatch.undo()


async def test_an_outage_raises_and_the_same_broker_works_after_it():
    with redis_server() as server:
        async with open_broker(server.url) as broker:
            await broker.append("s", b"lost")
            server.kill()
            with pytest.raises(UnavailableError):
                await broker.get(["k"])
            server.start()
            await broker.append("s", b"kept")
            assert await broker.read("s", 9, 0.1) == [b"kept"]


async def test_an_unreachable_redis_is_named_without_its_password():
    address = f"127.0.0.1:{free_port()}"
    with pytest.raises(UnavailableError, match=address) as caught:
        async with open_broker(f"redis://:hunter2@{address}"):
            pass
    assert "hunter2" not in str(caught.value)
    with pytest.raises(SetupError, match="redis://"):
        async with open_broker(address):
            pass
