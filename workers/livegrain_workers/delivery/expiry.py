"""Turns the passing of time into changes, so that `stale` and expiry reach timelines and webhooks.

No verdict depends on it: every read checks freshness for itself.
"""

from livegrain.errors import NotFoundError
from livegrain.session.events import Tick
from livegrain.session.verdict import deadlines_s
from livegrain_workers.storage.records import OtherVersionError
from livegrain_workers.storage.sessions import Store

EXPIRE_EVERY_S = 0.25
# Under the 3 s that new evidence lasts, so a lapse is always seen coming.
_REVISIT_S = 2.0
_BATCH = 200


async def visit_due_sessions(store: Store) -> None:
    broker = store.broker
    for queue in store.open.names:
        lapses_s = {}
        for session_id in await broker.claim(queue, _BATCH, _REVISIT_S):
            try:
                session = await store.apply(session_id, Tick())
            except NotFoundError:
                await broker.unschedule(queue, session_id)
                continue
            except OtherVersionError:
                continue  # that version's workers see to it
            if session.ending:
                await store.retire(session)
                continue
            await store.throttle.count(session)  # in case an earlier try was lost
            now_s = broker.clock()
            for lapse_s in reversed(deadlines_s(session)):
                if now_s <= lapse_s < now_s + _REVISIT_S:
                    lapses_s[session_id] = lapse_s
        await broker.schedule(queue, lapses_s, add=False)
