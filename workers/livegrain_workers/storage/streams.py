"""The two streams of bursts, crops and then vectors."""

import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Literal

import msgspec

from livegrain.broker import Broker
from livegrain.bursts import Burst, CropBurst, VectorBurst
from livegrain.messages import WIRE_VERSION, decode, encode
from livegrain.models.bundle import Bundle
from livegrain.session.verdict import MAX_AGE_S
from livegrain_workers import metrics
from livegrain_workers.storage.registry import RoleStatus
from livegrain_workers.storage.shards import Shards

log = logging.getLogger(__name__)

# A batch is all that a worker's death can lose, and its last burst waits for its first.
_BATCH = 8
_BLOCK_S = 1.0

_KINDS: dict[str, type[Burst]] = {"crops": CropBurst, "vectors": VectorBurst}

Handler = Callable[[list[Any]], Awaitable[None]]  # of the stream's own kind of burst


class BurstStream:
    """Its name holds the wire version and the model's, so that unlike workers never meet."""

    def __init__(
        self, broker: Broker, content: Literal["crops", "vectors"], bundle: Bundle, shards: int = 1
    ) -> None:
        self._broker, self._kind = broker, _KINDS[content]
        fingerprint = bundle.info.capture.fingerprint
        self._shards = Shards(f"{content}:v{WIRE_VERSION}:{fingerprint}:{bundle.version}", shards)

    async def send(self, *bursts: Burst) -> None:
        payloads: defaultdict[str, list[bytes]] = defaultdict(list)
        for burst in bursts:
            payloads[self._shards.of(burst.stamp.session)].append(encode(burst))
        for name, own in payloads.items():
            await self._broker.append(name, *own)

    def readers(self, status: RoleStatus, handle: Handler) -> list[Callable[[], Awaitable[None]]]:
        """For each shard, a call that reads one batch and hands it to `handle`."""
        return [partial(self._read, name, status, handle) for name in self._shards.names]

    async def _read(self, name: str, status: RoleStatus, handle: Handler) -> None:
        bursts: list[Burst] = []
        for payload in await self._broker.read(name, _BATCH, _BLOCK_S):
            try:
                bursts.append(decode(payload, self._kind))
            except msgspec.DecodeError as error:
                log.warning("dropped a malformed message: %s", error)
                metrics.DROPS.labels("malformed").inc()
        now_s = self._broker.clock()
        status.queue_age_s = max((now_s - burst.stamp.at_s for burst in bursts), default=0.0)
        metrics.QUEUE_AGE.labels(status.role).set(status.queue_age_s)
        fresh = [burst for burst in bursts if now_s - burst.stamp.at_s <= MAX_AGE_S]
        if late := len(bursts) - len(fresh):
            metrics.DROPS.labels("late").inc(late)
        if fresh:
            await handle(fresh)
            status.finished(len(fresh))
