"""Writes evidence into a running server's Redis, for API tests that need a state but no face."""

import asyncio
import contextlib
import itertools
import threading

from livegrain.broker import open_broker
from livegrain.session.events import Connect
from livegrain.session.votes import VoteRule
from livegrain_workers.settings import Settings
from livegrain_workers.storage.sessions import Store
from tests.support.scores import LIVE, evidence


@contextlib.contextmanager
def feeding(redis_url, session_id, score=LIVE):
    """Connects, and votes ten times a second. It stops without a word, as a dead worker would."""
    stop, connected = threading.Event(), threading.Event()

    async def feed():
        async with open_broker(redis_url) as broker:
            store = Store(broker, Settings())
            origin = await store.apply(session_id, Connect("m", VoteRule()))
            connected.set()
            for index in itertools.takewhile(lambda _: not stop.is_set(), range(3000)):
                await store.apply(session_id, evidence(origin.stamp(broker.clock()), index, score))
                await asyncio.sleep(0.1)

    thread = threading.Thread(target=asyncio.run, args=(feed(),))
    thread.start()
    try:
        assert connected.wait(30)
        yield
    finally:
        stop.set()
        thread.join()
