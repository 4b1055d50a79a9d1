"""The store on a real Redis, through lost writes, failed calls and other versions' records."""

import msgspec
import pytest

from livegrain.broker import open_broker
from livegrain.errors import NotFoundError, UnavailableError
from livegrain.messages import decode, encode
from livegrain.models.bundle import read_bundle
from livegrain.session.events import (
    Compared,
    Connect,
    End,
    IssueToken,
    Leave,
    RequestChallenge,
    Tick,
)
from livegrain.session.identity import MAX_TEMPLATES, Identity
from livegrain.session.realtime import Challenge, RealTime
from livegrain.session.record import RECORD_VERSION, Options, Session
from livegrain.session.verdict import verdict
from livegrain.session.votes import VoteRule
from livegrain_workers.delivery.expiry import visit_due_sessions
from livegrain_workers.settings import Settings
from livegrain_workers.storage.records import record_key, write_record
from livegrain_workers.storage.sessions import Store
from tests.support.scores import ATTACK, LIVE, evidence

KEY = record_key("s")


@pytest.fixture
async def store(redis):
    async with open_broker(redis.url) as broker:
        yield Store(broker, Settings(max_failures=1))


async def vote(store, *scores):
    session = await store.get("s")
    for index, score in enumerate(scores, session.ledger.newest + 1):
        stamp = session.stamp(store.broker.clock())
        session = await store.apply("s", evidence(stamp, index, score))
    return session


async def authenticated(store, mode="continuous"):
    now_s = store.broker.clock()
    options = Options(mode, "alice", match="reference", challenge=True)
    await store.create(
        Session(
            "s",
            "m",
            VoteRule(),
            now_s,
            now_s + 60,
            options,
            identity=Identity(templates=(bytes(128),) * MAX_TEMPLATES),
        )
    )
    await store.apply("s", Connect("m", VoteRule()))
    passed = RealTime("passed", Challenge("first", "first", now_s, "passed"))
    session = msgspec.structs.replace(await vote(store, LIVE, LIVE, LIVE), realtime=passed)
    await store.broker.put({KEY: write_record(session)}, 60)
    session = await store.apply("s", Compared(session.stamp(store.broker.clock()), "same"))
    assert verdict(session, store.broker.clock()).authenticated
    return session


@pytest.mark.parametrize("lost", ["mismatch", "request", "spoof", "end"])
@pytest.mark.parametrize("remembered_by", ["its writer", "a reader"])
async def test_a_lost_write_does_not_undo_a_refusal(store, lost, remembered_by):
    session = await authenticated(store)
    replica = await store.broker.get([KEY])
    writer = store if remembered_by == "its writer" else Store(store.broker, Settings())
    if lost == "spoof":
        await vote(writer, ATTACK, ATTACK, ATTACK)
    else:
        mismatch = Compared(session.stamp(store.broker.clock()), "different")
        events = {"mismatch": mismatch, "request": RequestChallenge(), "end": End()}
        await writer.apply("s", events[lost])
    await store.get("s")
    await store.broker.put({KEY: replica[0]}, 60)
    for reader in (store, Store(store.broker, Settings())):  # the first repairs it for all
        session = await reader.get("s")
        assert not verdict(session, store.broker.clock()).authenticated
        if lost == "request":
            assert session.realtime.challenge.status != "passed"


@pytest.mark.parametrize("kind", ["0.2.0", "a later version", "a new field", "a new inner field"])
async def test_another_versions_record_gives_no_verdict_and_is_left_as_it_is(store, kind):
    fields = decode(encode(await authenticated(store)), dict)
    foreign = encode(
        {
            "0.2.0": fields,
            "a later version": (RECORD_VERSION + 1, fields),
            "a new field": (RECORD_VERSION, fields | {"banned": True}),
            "a new inner field": (RECORD_VERSION, fields | {"identity": {"banned": True}}),
        }[kind]
    )
    await store.broker.put({KEY: foreign}, 60)
    for call in (store.get("s"), store.apply("s", Tick())):
        with pytest.raises(UnavailableError, match="another version"):
            await call
    await visit_due_sessions(store)
    assert await store.list_open(0, 10) == ([], 1)
    assert await store.broker.get([KEY]) == [foreign]
    with pytest.raises(NotFoundError, match="erased"):
        await store.erase("s")
    assert await store.broker.get([KEY]) == [None]


@pytest.mark.parametrize("mode", ["check", "continuous"])
async def test_a_failure_is_counted_once_though_the_first_try_to_count_it_fails(store, mode):
    await authenticated(store, mode)
    swap = store.broker.swap

    async def flaky(key, *arguments):
        if key.startswith("failures:"):
            raise UnavailableError("gone for a moment")
        return await swap(key, *arguments)

    store.broker.swap = flaky
    await vote(store, ATTACK, ATTACK, ATTACK)
    store.broker.swap = swap
    assert await store.throttle.wait_s("alice") == 0
    await visit_due_sessions(store)
    assert await store.throttle.wait_s("alice") > 0
    lenient = Store(store.broker, Settings(max_failures=2))
    await lenient.throttle.count(await store.get("s"))
    assert await lenient.throttle.wait_s("alice") == 0


async def test_a_long_log_is_read_whole_from_any_change(store):
    await authenticated(store)
    for number in range(2, 252):
        session = await store.apply("s", Connect("m", VoteRule()), IssueToken(), Leave(number))
    last = session.shown.sequence
    for after in (0, 333, last):
        read = [change.sequence async for change in store.changes("s", after)]
        assert read == list(range(after + 1, last + 1))


async def test_the_record_stays_small_and_the_last_votes_are_kept_beside_it(store):
    await authenticated(store)
    session = await vote(store, *[LIVE] * 300)
    assert [each.index for each in await store.votes("s")] == list(range(183, 303))
    served = msgspec.structs.replace(session, rule=read_bundle("default").info.rule)
    assert len(write_record(served)) < 2500
