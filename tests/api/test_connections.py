"""What a page may do with the name of its connection, at any replica."""

import sys
import time

import httpx
import pytest

from livegrain_workers.player.sender import Sender
from livegrain_workers.player.session import Player
from testbed.server import Process, workers
from testbed.visitor import Visitor
from testbed.waiting import wait_until
from tests.support import marker


@pytest.fixture
async def page(server):
    player = await Player.join(server.url, key=server.key)
    headers = {"authorization": f"Bearer {player.resume_key}"}
    with httpx.Client(base_url=f"{server.url}/v1/browser", headers=headers, timeout=60) as client:
        client.session = player.session
        yield client


async def connect(page, replica):
    async with Sender(marker.recording().loop()) as sender:
        offer = {"sdp": await sender.offer()}
    return {
        "connection": page.post(f"{replica.url}/v1/browser/offer", json=offer).json()["connection"]
    }


async def test_a_farewell_ends_the_connection_that_it_names_or_else_the_newest(server, page):
    def is_over_after(farewell):
        assert page.post("/leave", json=farewell).status_code == 204
        return "disconnected" in server.read(page.session)["reasons"]

    old, new = await connect(page, server), await connect(page, server)
    assert [is_over_after(old), is_over_after(new)] == [False, True]
    await connect(page, server)
    assert is_over_after(None)


async def test_another_replica_knows_whether_a_connections_process_runs(server, redis, page):
    def stopped():
        time.sleep(0.25)  # keeps under the rate limit
        return page.post("/probe", json=name).json()["config"] is not None

    with workers(redis.url, "ingest") as (other,):
        name = await connect(page, other)
        wait_until(lambda: not stopped(), "a heartbeat")
        other.kill()
        wait_until(stopped, "the heartbeat to stop")


@pytest.mark.parametrize("path", ["/probe", "/leave"])
@pytest.mark.parametrize("name", ["", "1", "-1.ab", "1.ab:c", "9" * 99 + ".ab"])
async def test_a_malformed_name_is_refused(page, path, name):
    assert page.post(path, json={"connection": name}).status_code == 422


# Every newcomer but the first would wait an hour for its turn.
UNHURRIED = """
import sys
from livegrain_workers import cli
from livegrain_workers.ingest import admission

admission.Admission.queue = lambda self, held: 3600.0 * held
sys.exit(cli.main(sys.argv[sys.argv.index("worker") :]))
"""


async def test_a_session_that_is_moving_over_waits_for_no_turn(server, redis, page):
    prefix = [sys.executable, "-c", UNHURRIED]
    with Process("worker", "ingest", "--redis", redis.url, prefix=prefix) as other:
        first = await Visitor(marker.recording()).join(other.wait_ready().url, other.key)
        async with first.connected(other.url):
            assert await connect(page, server) != await connect(page, other)
