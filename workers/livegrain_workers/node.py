"""One process: starts its roles on a broker, serves until it is told to stop, then drains.

Each role imports its own libraries, so an LBP worker loads neither ONNX Runtime nor MediaPipe.
"""

import asyncio
import gc
import logging
import signal
import socket
from collections.abc import Callable, Collection
from contextlib import AsyncExitStack
from functools import partial
from typing import TYPE_CHECKING

from fastapi import FastAPI
from starlette.types import ASGIApp

from livegrain.broker import Broker, open_broker
from livegrain.models.bundle import read_bundle
from livegrain.schemas import Role
from livegrain_workers.listener import serving
from livegrain_workers.loops import Loops
from livegrain_workers.probes import probe_routes
from livegrain_workers.roster import REPORT_EVERY_S, Roster
from livegrain_workers.settings import Settings
from livegrain_workers.siblings import Siblings
from livegrain_workers.store import Store
from livegrain_workers.streams import BurstStream

if TYPE_CHECKING:
    from livegrain_workers.api.services import Services

log = logging.getLogger(__name__)


class Node:
    def __init__(self, settings: Settings, broker: Broker) -> None:
        self._settings = settings
        self._broker = broker
        self._bundle = read_bundle(settings.model)
        self._store = Store(broker, settings)
        self._crops = BurstStream(broker, "crops", self._bundle, settings.shards)
        self._vectors = BurstStream(broker, "vectors", self._bundle, settings.shards)
        self.loops = Loops()
        self.roster = Roster(broker, self._bundle.version)

    def start_lbp(self) -> None:
        from livegrain_workers.lbp import LbpWorker

        worker = LbpWorker(self._bundle.info.capture.features, self._vectors)
        self._crops.consume(self.loops, self.roster.enlist("lbp"), worker.handle)

    def start_inference(self) -> None:
        from livegrain.models.model import load_model
        from livegrain_workers.inference import InferenceWorker
        from livegrain_workers.matching import Matching

        model = load_model(self._bundle, self._settings.backbone_dir)
        matching = Matching(self._settings.matcher_dir)
        worker = InferenceWorker(self._broker, self._store, model, matching)
        self._vectors.consume(self.loops, self.roster.enlist("inference"), worker.handle)

    async def start_ingest(self, stack: AsyncExitStack, siblings: Siblings | None) -> "Services":
        from livegrain_workers.api.rates import Rates
        from livegrain_workers.api.services import Services
        from livegrain_workers.credentials import Credentials
        from livegrain_workers.ingest.pulse import BEAT_EVERY_S
        from livegrain_workers.ingest.sharing import SharingIngestWorker
        from livegrain_workers.ingest.worker import IngestWorker
        from livegrain_workers.keeper import KEEP_EVERY_S, visit_due_sessions
        from livegrain_workers.matching import Matching
        from livegrain_workers.watcher import POLL_S, Watcher
        from livegrain_workers.webhooks import DELIVER_EVERY_S, Courier

        settings, bundle, store = self._settings, self._bundle, self._store
        if settings.webhook_urls:
            courier = Courier(store, settings)
            stack.push_async_callback(courier.close)
            self.loops.start("webhooks", courier.deliver_due, DELIVER_EVERY_S)
        watcher = Watcher(self._broker)
        duty = self.roster.enlist("ingest")
        kind = SharingIngestWorker if siblings else IngestWorker
        ingest = kind(settings, bundle, store, watcher, self._crops, duty)
        await ingest.media.start()
        if siblings and isinstance(ingest, SharingIngestWorker):
            stack.callback((await ingest.share_with(siblings)).close)
        self.loops.start("watcher", watcher.poll, POLL_S)
        self.loops.start("keeper", partial(visit_due_sessions, store), KEEP_EVERY_S)
        self.loops.start("admission", ingest.measure, REPORT_EVERY_S)
        self.loops.start("pulse", ingest.beat, BEAT_EVERY_S)
        matching, rates = Matching(settings.matcher_dir), Rates(settings.max_requests_per_s)
        return Services(
            settings, bundle, store, watcher, ingest, matching, Credentials(settings), rates
        )


async def run_node(
    settings: Settings,
    roles: Collection[Role],
    listener: socket.socket | None,
    on_ready: Callable[[], None],
    siblings: Siblings | None = None,
) -> None:
    async with AsyncExitStack() as stack:
        broker = await stack.enter_async_context(open_broker(settings.redis))
        node = Node(settings, broker)
        stack.push_async_callback(node.loops.stop)
        # Nothing is awaited until the slow loading is over, so no loop reads work it cannot do.
        if "inference" in roles:
            node.start_inference()
        if "lbp" in roles:
            node.start_lbp()
        services = await node.start_ingest(stack, siblings) if "ingest" in roles else None
        probes = probe_routes(broker, node.loops, node.roster)
        if listener:
            app: ASGIApp
            if services:
                from livegrain_workers.api.app import create_app

                app = create_app(services, probes)
            else:
                app = FastAPI(routes=probes.routes, openapi_url=None)
            await stack.enter_async_context(serving(app, listener, settings))
        gc.freeze()  # or each full collection walks every library while video waits
        gc.enable()
        node.loops.start("roster", node.roster.report, REPORT_EVERY_S)

        signals: asyncio.Queue[signal.Signals] = asyncio.Queue()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
        log.info("ready: %s", ", ".join(roles))
        on_ready()
        patient = await signals.get() == signal.SIGTERM
        if services:
            drain = asyncio.create_task(services.ingest.drain(settings.drain_s if patient else 0))
            second_signal = asyncio.create_task(signals.get())
            await asyncio.wait([drain, second_signal], return_when=asyncio.FIRST_COMPLETED)
            await services.ingest.close()
            services.watcher.dismiss("the server is stopping")
