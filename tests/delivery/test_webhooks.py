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
