import asyncio
import socket

from livegrain.broker import open_broker
from livegrain.session.record import Session
from livegrain.session.votes import VoteRule
from livegrain_workers.delivery import webhooks
from livegrain_workers.settings import Settings
from livegrain_workers.storage.sessions import Store
from testbed.inbox import webhook_inbox
from testbed.redis import redis_server
from testbed.server import workers
from testbed.waiting import free_port, wait_until
from tests.support.evidence import feeding


def test_refused_webhooks_are_retried_in_order_and_a_dead_address_delays_no_other():
    with webhook_inbox() as inbox, redis_server() as redis:
        env = dict(inbox.settings)
        env["LIVEGRAIN_WEBHOOK_URLS"] += f",http://127.0.0.1:{free_port()}/a-secret-path"
        with workers(redis.url, "ingest", env=env) as (server,):
            inbox.open.clear()
            session_id = server.create(mode="check", reference="signup-7")["id"]
            wait_until(lambda: inbox.held, "the first attempt")
            with feeding(redis.url, session_id):
                last = server.wait_for(session_id, result="live")["sequence"]
            inbox.open.set()
            wait_until(lambda: last in inbox.sequences(session_id), "the last change")
            assert "a-secret-path" not in server.output
    assert inbox.sequences(session_id) == list(range(1, last + 1))
    ended = inbox.changes[session_id][-1]
    assert (ended["state"], ended["result"], ended["reference"]) == ("ended", "live", "signup-7")


async def test_a_receiver_that_never_answers_holds_up_no_other(monkeypatch):
    monkeypatch.setattr(webhooks, "_TIMEOUT_S", 3600)
    monkeypatch.setattr(webhooks, "_MAX_IN_FLIGHT", 3)
    with webhook_inbox() as inbox, socket.create_server(("127.0.0.1", 0)) as hanging:
        urls = f"http://127.0.0.1:{hanging.getsockname()[1]},{inbox.settings['LIVEGRAIN_WEBHOOK_URLS']}"
        secret = inbox.settings["LIVEGRAIN_WEBHOOK_SECRET"]
        settings = Settings(webhook_urls=urls, webhook_secret=secret)
        async with open_broker() as broker, asyncio.timeout(60):
            store, now_s = Store(broker, settings), broker.clock()
            for name in "abcdefgh":
                await store.create(Session(name, "m", VoteRule(), now_s, now_s + 600))
            sender = webhooks.WebhookSender(store, settings)
            while not all(inbox.sequences(name) == [1] for name in "abcdefgh"):
                await sender.deliver_due()
                await asyncio.sleep(0.05)
            await sender.close()
