"""Writes evidence into a running server's Redis, for API tests that need a state but no face."""

import asyncio
import contextlib
import itertools
import threading

from livegrain.broker import open_broker
from livegrain.messages import Poses
from livegrain.session.events import Compared, Connect, Ready
from livegrain.session.votes import VoteRule
from livegrain_workers.settings import Settings
from livegrain_workers.storage.sessions import Store
from tests.support.heads import Head
from tests.support.scores import LIVE, evidence


@contextlib.contextmanager
def feeding(redis_url, session_id, score=LIVE, answering=False):
    """Connects, and votes ten times a second. It stops without a word, as a dead worker would.

    The face always matches, and with `answering` it follows any challenge.
    """
    stop, connected = threading.Event(), threading.Event()

    async def feed():
        async with open_broker(redis_url) as broker:
            store = Store(broker, Settings())
            head = Head()
            session = origin = await store.apply(session_id, Connect("m", VoteRule()))
            connected.set()
            for index in itertools.takewhile(lambda _: not stop.is_set(), range(3000)):
                stamp = origin.stamp(broker.clock())
                events = [evidence(stamp, index, score), Compared(stamp, "same")]
                if answering and (attempt := session.realtime.attempt):
                    events.append(
                        Poses(stamp, (head.pose(attempt.prompt(stamp.at_s), stamp.at_s),))
                    )
                elif answering:
                    events.append(Ready())
                session = await store.apply(session_id, *events)
                await asyncio.sleep(0.1)

    thread = threading.Thread(target=asyncio.run, args=(feed(),))
    thread.start()
    try:
        assert connected.wait(30)
        yield
    finally:
        stop.set()
        thread.join()
