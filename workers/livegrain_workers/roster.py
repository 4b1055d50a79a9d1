"""Which workers are alive and how they are doing, as each reports to the broker."""

import os
import secrets
import socket
from dataclasses import dataclass

from livegrain.broker import Broker
from livegrain.schemas import Role, Worker
from livegrain_workers import metrics

REPORT_EVERY_S = 1.0
_REPORT_TTL_S = 5.0
_AGENDA = "workers"


@dataclass
class Duty:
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
    ids = sorted(await broker.members(_AGENDA))
    reports = await broker.get([f"worker:{id_}" for id_ in ids])
    gone = [id_ for id_, report in zip(ids, reports, strict=True) if report is None]
    await broker.unschedule(_AGENDA, *gone)
    return [Worker.model_validate_json(report) for report in reports if report]


class Roster:
    def __init__(self, broker: Broker, model: str) -> None:
        self._broker = broker
        self._model = model
        self._name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self._duties: list[Duty] = []

    @property
    def ready(self) -> bool:
        return all(duty.ready for duty in self._duties)

    def enlist(self, role: Role) -> Duty:
        self._duties.append(Duty(role))
        return self._duties[-1]

    async def report(self) -> None:
        now_s = self._broker.clock()
        workers = [
            Worker(id=f"{duty.role}-{self._name}", model=self._model, seen_at=now_s, **vars(duty))
            for duty in self._duties
        ]
        reports = {f"worker:{w.id}": w.model_dump_json().encode() for w in workers}
        await self._broker.put(reports, _REPORT_TTL_S)
        await self._broker.schedule(_AGENDA, {worker.id: now_s for worker in workers})
