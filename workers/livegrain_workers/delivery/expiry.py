"""Turns the passing of time into changes, so that `stale` and expiry reach timelines and webhooks.

No verdict depends on it: every read checks freshness for itself.
"""

import asyncio

from livegrain.errors import NotFoundError
from livegrain.session.events import Tick
from livegrain.session.verdict import deadlines_s
from livegrain_workers.storage.records import OtherVersionError
from livegrain_workers.storage.sessions import Store

EXPIRE_EVERY_S = 0.25
# Under the 3 s that new evidence lasts, so a lapse is always seen coming.
_REVISIT_S = 2.0
_IDLE_REVISIT_S = 30.0  # with no video; a connection brings the visit forward
_BATCH = 100


async def visit_due_sessions(store: Store) -> None:
    for queue in store.open.names:
        while due := await store.broker.claim(queue, _BATCH, _REVISIT_S):
            next_s = await asyncio.gather(*(_visit(store, queue, id_) for id_ in due))
            changed = {id_: at_s for id_, at_s in zip(due, next_s, strict=True) if at_s is not None}
            await store.broker.schedule(queue, changed, add=False)
            if len(due) < _BATCH:
                break


async def _visit(store: Store, queue: str, session_id: str) -> float | None:
    """When to come again, or None to leave that to the lease."""
    try:
        session = await store.apply(session_id, Tick())
    except NotFoundError:
        await store.broker.unschedule(queue, session_id)
        return None
    except OtherVersionError:
        return None  # that version's workers see to it
    if session.ending:
        await store.retire(session)
        return None
    await store.throttle.count(session)  # in case an earlier try was lost
    now_s = store.broker.clock()
    usual_s = now_s + (_REVISIT_S if session.connected else _IDLE_REVISIT_S)
    return min(at_s for at_s in (usual_s, *deadlines_s(session)) if at_s >= now_s)
