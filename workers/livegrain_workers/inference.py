"""The inference worker: bursts of vectors in, votes into session records.

Recent bursts wait in the broker for their neighbours, so any worker can take any burst.
"""

import asyncio
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from livegrain.broker import Broker
from livegrain.bursts import VectorBurst
from livegrain.errors import NotFoundError
from livegrain.messages import decode, encode
from livegrain.models.model import Model
from livegrain.models.scoring import Place, place, score_bursts, vectors_only
from livegrain.session.events import Event
from livegrain_workers import metrics
from livegrain_workers.matching import MatcherThread
from livegrain_workers.storage.sessions import Store

# A 5 fps camera spends 1.6 s over a burst, which may then be up to 3 s late.
_BURST_TTL_S = 6.0


def _key(at: Place) -> str:
    return "burst:{}:{}:{}:{}".format(*at)


class InferenceWorker:
    def __init__(self, broker: Broker, store: Store, model: Model, matching: MatcherThread) -> None:
        self._broker = broker
        self._store = store
        self._model = model
        self._matching = matching
        # Off the event loop, which may be receiving video as well.
        self._thread = ThreadPoolExecutor(1, "inference")

    async def handle(self, bursts: list[VectorBurst]) -> None:
        neighbours = await self._meet_neighbours(bursts)
        evidence = await asyncio.get_running_loop().run_in_executor(
            self._thread, score_bursts, self._model, bursts, neighbours
        )
        metrics.CONTEXT_SCORES.inc(sum(bool(burst.pictures) for burst in bursts))
        events: defaultdict[str, list[Event]] = defaultdict(list)
        for found in evidence:
            events[found.stamp.session].append(found)
        # One unreachable shard must not cost the other sessions their votes.
        outcomes = await asyncio.gather(
            *(self._record(id_, batch) for id_, batch in events.items()), return_exceptions=True
        )
        for outcome in outcomes:
            if outcome is not None:
                raise outcome
        now_s = self._broker.clock()
        for burst in bursts:
            metrics.FRAME_AGE.observe(now_s - burst.stamp.at_s)
            if burst.portrait is not None:
                await self._matching.match(self._store, burst)

    async def _meet_neighbours(self, bursts: list[VectorBurst]) -> dict[Place, VectorBurst]:
        # Write, then read: of two workers that hold neighbours, at least one sees the other's.
        kept = {_key(place(burst)): encode(vectors_only(burst)) for burst in bursts}
        await self._broker.put(kept, _BURST_TTL_S)
        wanted = {_key(place(burst, offset)) for burst in bursts for offset in (-1, 1)}
        found = await self._broker.get(list(wanted - kept.keys()))
        return {
            place(burst): burst for burst in (decode(data, VectorBurst) for data in found if data)
        }

    async def _record(self, session_id: str, events: list[Event]) -> None:
        try:
            await self._store.apply(session_id, *events)
        except NotFoundError:
            metrics.DROPS.labels("no_session").inc(len(events))
