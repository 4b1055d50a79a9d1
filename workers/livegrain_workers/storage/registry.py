"""Which workers are alive and how they are doing, as each reports to the broker."""

import math
import os
import secrets
import socket
from dataclasses import dataclass

from livegrain.api.schemas import Role, Worker
from livegrain.broker import Broker
from livegrain_workers import metrics

REPORT_EVERY_S = 1.0
_REPORT_TTL_S = 5.0
_QUEUE = "workers"


@dataclass
class RoleStatus:
    """One role of this process."""

    role: Role
    ready: bool = True
    processed: int = 0
    queue_age_s: float = 0.0
    sessions: int | None = None
    capacity: int | None = None

    def finished(self, bursts: int) -> None:
        self.processed += bursts
        metrics.BURSTS.labels(self.role).inc(bursts)


async def list_workers(broker: Broker) -> list[Worker]:
    ids = sorted(await broker.members(_QUEUE))
    reports = await broker.get([f"worker:{id_}" for id_ in ids])
    gone = [id_ for id_, report in zip(ids, reports, strict=True) if report is None]
    await broker.unschedule(_QUEUE, *gone)
    return [Worker.model_validate_json(report) for report in reports if report]


async def pipeline_working_s(broker: Broker, model: str) -> float:
    """The latest moment that this model's LBP and inference workers are known to have reached."""
    workers = [worker for worker in await list_workers(broker) if worker.model == model]
    return min(
        max((w.seen_at - w.queue_age_s for w in workers if w.role == role), default=-math.inf)
        for role in ("lbp", "inference")
    )


class Registry:
    def __init__(self, broker: Broker, model: str) -> None:
        self._broker = broker
        self._model = model
        self._name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self._statuses: list[RoleStatus] = []

    @property
    def ready(self) -> bool:
        return all(status.ready for status in self._statuses)

    def register(self, role: Role) -> RoleStatus:
        self._statuses.append(RoleStatus(role))
        return self._statuses[-1]

    async def report(self) -> None:
        now_s = self._broker.clock()
        workers = [
            Worker(
                id=f"{status.role}-{self._name}", model=self._model, seen_at=now_s, **vars(status)
            )
            for status in self._statuses
        ]
        reports = {f"worker:{w.id}": w.model_dump_json().encode() for w in workers}
        await self._broker.put(reports, _REPORT_TTL_S)
        await self._broker.schedule(_QUEUE, {worker.id: now_s for worker in workers})
