"""Several servers on one Redis: sharing calls and sessions, filling up, draining and dying."""

import asyncio
import contextlib

import psutil
import pytest

from livegrain_workers.player.sender import Sender
from testbed.crowd import Crowd
from testbed.inbox import webhook_inbox
from testbed.metrics import samples, total
from testbed.server import Process
from testbed.visitor import Visitor
from testbed.waiting import wait_until
from tests.support import marker


@pytest.fixture
def start(redis, marker_model):
    """Starts `livegrain serve` on the test's Redis, without waiting for it."""
    with contextlib.ExitStack() as stack:

        def serve(processes=1, **env):
            arguments = "--redis", redis.url, "--processes", str(processes)
            return stack.enter_context(Process("serve", *arguments, env=marker_model | env))

        yield serve


def offer(server):
    """The reply to a new session's offer."""

    async def ask():
        visitor = await Visitor(None).join(server.url, server.key)
        async with Sender(marker.recording().loop()) as sender:
            return await visitor.offer(server.url, await sender.offer())

    return asyncio.run(ask())


def assert_full(reply):
    assert (reply.status_code, reply.json()["error"]["code"]) == (503, "server_full")
    assert int(reply.headers["retry-after"]) > 0


def ingests(server):
    listed = server.api.get("/v1/workers").json()["workers"]
    return [worker for worker in listed if worker["role"] == "ingest"]


def test_any_replica_answers_and_one_that_drains_hands_its_sessions_on(start, redis):
    first, other = start(LIVEGRAIN_DRAIN_S=600), start()
    first.wait_ready(), other.wait_ready()
    with Crowd([first, other]) as crowd:
        visitor = crowd.admit(marker.recording(), keep_best_frame_s=60)
        crowd.wait_for_verdicts()
        assert visitor.url == first.url
        path = f"/v1/sessions/{visitor.session}"
        for call in ("", "/timeline", "/votes", "/result", "/best-frame"):
            assert other.api.get(path + call).status_code == 200
        assert len({each.api.get("/.well-known/jwks.json").text for each in (first, other)}) == 1
        token = {"token": first.create()["token"]}
        joins = [each.api.post("/v1/browser/join", json=token) for each in (other, first)]
        assert [reply.status_code for reply in joins] == [200, 401]

        first.process.terminate()
        wait_until(lambda: first.api.get("/readyz").status_code == 503, "draining")
        assert first.api.get("/healthz").is_success
        assert_full(offer(first))
        crowd.wait_for_verdicts()
        assert visitor.url == first.url

        breaks = other.read(visitor.session)["breaks"]
        crowd.reconnect(first.url)
        assert first.process.wait(60) == 0  # as soon as it is empty
        crowd.wait_for_verdicts()
        assert other.read(visitor.session)["breaks"] > breaks
        assert crowd.oracle.false_claims() == []

    assert other.api.delete(path).is_success
    assert_crops_are_gone_within_ten_seconds(redis.client)


def assert_crops_are_gone_within_ten_seconds(client):
    """By Redis's own clock: an entry's id is its time, and a key says when it will expire."""
    streams = [key for key in client.scan_iter() if client.type(key) == b"stream"]
    for key in streams:
        entries, expires_ms = client.pipeline().xrange(key, count=1).pexpiretime(key).execute()
        for name, _ in entries:
            assert 0 < expires_ms - int(name.split(b"-")[0]) <= 10_000
    assert streams
    wait_until(lambda: not any(map(client.xlen, streams)), "the streams to empty, though read")


def test_at_twice_the_capacity_of_two_processes_half_are_served_and_half_refused(start):
    server = start(processes=2, LIVEGRAIN_MAX_SESSIONS=2).wait_ready()
    with Crowd([server]) as crowd:
        admitted = [crowd.admit(marker.recording()) for _ in range(4)]
        crowd.wait_for_verdicts()
        for _ in range(4):
            crowd.admit(marker.recording())  # they knock four times a second
            assert_full(offer(server))
        crowd.wait_for_verdicts(admitted)
        assert [visitor for visitor in crowd.visitors if visitor.url] == admitted
        wait_until(lambda: [each["sessions"] for each in ingests(server)] == [2, 2], "reports")
        wait_until(lambda: total(samples(server), "livegrain_sessions") == 4, "both in one scrape")
        assert total(samples(server), "livegrain_refused_connections_total") >= 4

        crowd.dismiss()
        victim = int(ingests(server)[0]["id"].split("-")[-2])
        assert psutil.Process(victim).ppid() == server.process.pid
        psutil.Process(victim).kill()
        wait_until(lambda: "replacing process" in server.output, "the death to be noticed")
        server.api.headers["connection"] = "close"
        server.wait_ready()
        assert offer(server).status_code == 200
        wait_until(lambda: server.output.count("ready: ") == 3, "a replacement", 180)
        assert not any(each.labels.get("pid") == str(victim) for each in samples(server))

    family = psutil.Process(server.process.pid).children()
    server.process.terminate()
    assert server.process.wait(60) == 0
    assert not psutil.wait_procs(family, 60)[1]


def test_no_webhook_is_lost_when_its_sender_is_killed_in_mid_request(start):
    with webhook_inbox() as inbox:
        doomed = start(**inbox.settings).wait_ready()
        inbox.open.clear()
        sessions = [doomed.create()["id"] for _ in range(3)]
        for session in sessions:
            doomed.api.delete(f"/v1/sessions/{session}")
        wait_until(lambda: inbox.held >= len(sessions), "deliveries to be under way")
        doomed.kill()
        inbox.open.set()
        assert not inbox.changes

        start(**inbox.settings).wait_ready()
        wait_until(lambda: all(inbox.sequences(each) == [1, 2] for each in sessions), "all six")
        assert {inbox.changes[each][-1]["state"] for each in sessions} == {"ended"}
