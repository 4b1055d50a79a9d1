"""The two streams of bursts, crops and then vectors, and the loop that consumes one."""

import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

import msgspec

from livegrain.broker import Broker
from livegrain.messages import WIRE_VERSION, Burst, decode, encode
from livegrain.models.bundle import Bundle
from livegrain.verdict import MAX_AGE_S
from livegrain_workers import metrics
from livegrain_workers.loops import Loops
from livegrain_workers.roster import Duty
from livegrain_workers.shards import Shards

log = logging.getLogger(__name__)

# A batch is all that a worker's death can lose, and its last burst waits for its first.
_BATCH = 8
_BLOCK_S = 1.0

Handler = Callable[[list[Burst]], Awaitable[None]]


class BurstStream:
    """Its name holds the wire version and the model's, so that unlike workers never meet."""

    def __init__(
        self, broker: Broker, content: Literal["crops", "vectors"], bundle: Bundle, shards: int = 1
    ) -> None:
        self._broker = broker
        fingerprint = bundle.info.capture.fingerprint
        self._shards = Shards(f"{content}:v{WIRE_VERSION}:{fingerprint}:{bundle.version}", shards)

    async def send(self, *bursts: Burst) -> None:
        payloads: defaultdict[str, list[bytes]] = defaultdict(list)
        for burst in bursts:
            payloads[self._shards.of(burst.stamp.session)].append(encode(burst))
        for name, own in payloads.items():
            await self._broker.append(name, *own)

    def consume(self, loops: Loops, duty: Duty, handle: Handler) -> None:
        for name in self._shards.names:
            loops.start(duty.role, partial(self._take, name, duty, handle))

    async def _take(self, name: str, duty: Duty, handle: Handler) -> None:
        bursts = []
        for payload in await self._broker.read(name, _BATCH, _BLOCK_S):
            try:
                bursts.append(decode(payload, Burst))
            except msgspec.DecodeError as error:
                log.warning("dropped a malformed message: %s", error)
                metrics.DROPS.labels("malformed").inc()
        now_s = self._broker.clock()
        duty.queue_age_s = max((now_s - burst.stamp.at_s for burst in bursts), default=0.0)
        metrics.QUEUE_AGE.labels(duty.role).set(duty.queue_age_s)
        fresh = [burst for burst in bursts if now_s - burst.stamp.at_s <= MAX_AGE_S]
        if late := len(bursts) - len(fresh):
            metrics.DROPS.labels("late").inc(late)
        if fresh:
            await handle(fresh)
            duty.finished(len(fresh))
