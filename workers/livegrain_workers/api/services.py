"""What the routes work with."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from livegrain.models.bundle import Bundle
from livegrain_workers.api.credentials import Credentials
from livegrain_workers.api.rates import Rates
from livegrain_workers.delivery.subscriptions import Subscriptions
from livegrain_workers.ingest.worker import IngestWorker
from livegrain_workers.matching import MatcherThread
from livegrain_workers.settings import Settings
from livegrain_workers.storage.sessions import Store


@dataclass(frozen=True)
class Services:
    settings: Settings
    bundle: Bundle
    store: Store
    subscriptions: Subscriptions
    ingest: IngestWorker
    matching: MatcherThread
    credentials: Credentials
    rates: Rates

    def now_s(self) -> float:
        return self.store.broker.clock()


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


App = Annotated[Services, Depends(_services)]
