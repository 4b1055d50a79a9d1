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
from functools import cached_property, partial
from typing import TYPE_CHECKING

from fastapi import FastAPI
from starlette.types import ASGIApp

from livegrain.api.schemas import Role
from livegrain.broker import Broker, open_broker
from livegrain.models.bundle import read_bundle
from livegrain_workers.process.group import ProcessGroup
from livegrain_workers.process.listener import serving
from livegrain_workers.process.loops import Loops
from livegrain_workers.process.probes import probe_routes
from livegrain_workers.settings import Settings
from livegrain_workers.storage.registry import REPORT_EVERY_S, Registry
from livegrain_workers.storage.sessions import Store
from livegrain_workers.storage.streams import BurstStream, Handler

if TYPE_CHECKING:
    from livegrain_workers.api.services import Services
    from livegrain_workers.matching import MatcherThread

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
        self.registry = Registry(broker, self._bundle.version)

    @cached_property
    def _matching(self) -> "MatcherThread":
        from livegrain_workers.matching import MatcherThread

        return MatcherThread(self._settings.matcher_dir)

    def start_lbp(self) -> None:
        from livegrain_workers.lbp import LbpWorker

        worker = LbpWorker(self._bundle.info.capture.features, self._vectors)
        self._consume(self._crops, "lbp", worker.handle)

    def start_inference(self) -> None:
        from livegrain.models.model import load_model
        from livegrain_workers.inference import InferenceWorker

        model = load_model(self._bundle, self._settings.backbone_dir)
        worker = InferenceWorker(self._broker, self._store, model, self._matching)
        self._consume(self._vectors, "inference", worker.handle)

    def _consume(self, stream: BurstStream, role: Role, handle: Handler) -> None:
        for read_once in stream.readers(self.registry.register(role), handle):
            self.loops.start(role, read_once)

    async def start_ingest(self, stack: AsyncExitStack, group: ProcessGroup | None) -> "Services":
        from livegrain_workers.api.credentials import Credentials
        from livegrain_workers.api.rates import Rates
        from livegrain_workers.api.services import Services
        from livegrain_workers.delivery.expiry import EXPIRE_EVERY_S, visit_due_sessions
        from livegrain_workers.delivery.subscriptions import POLL_S, Subscriptions
        from livegrain_workers.delivery.webhooks import DELIVER_EVERY_S, WebhookSender
        from livegrain_workers.ingest.heartbeat import BEAT_EVERY_S
        from livegrain_workers.ingest.sharing import SharingIngestWorker
        from livegrain_workers.ingest.worker import FLOW_EVERY_S, IngestWorker

        settings, bundle, store = self._settings, self._bundle, self._store
        if settings.webhook_urls:
            webhooks = WebhookSender(store, settings)
            stack.push_async_callback(webhooks.close)
            self.loops.start("webhooks", webhooks.deliver_due, DELIVER_EVERY_S)
        subscriptions = Subscriptions(store)
        status = self.registry.register("ingest")
        kind = SharingIngestWorker if group else IngestWorker
        ingest = kind(settings, bundle, store, subscriptions, self._crops, status)
        await ingest.media.start()
        if group and isinstance(ingest, SharingIngestWorker):
            stack.callback((await ingest.share_with(group.sockets, group.number)).close)
        self.loops.start("subscriptions", subscriptions.poll, POLL_S)
        self.loops.start("expiry", partial(visit_due_sessions, store), EXPIRE_EVERY_S)
        self.loops.start("admission", ingest.measure, REPORT_EVERY_S)
        self.loops.start("flow", ingest.report_flow, FLOW_EVERY_S)
        self.loops.start("heartbeat", ingest.beat, BEAT_EVERY_S)
        matching, rates = self._matching, Rates(settings.max_requests_per_s)
        return Services(
            settings, bundle, store, subscriptions, ingest, matching, Credentials(settings), rates
        )


async def run_node(
    settings: Settings,
    roles: Collection[Role],
    listener: socket.socket | None,
    on_ready: Callable[[], None],
    group: ProcessGroup | None = None,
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
        services = await node.start_ingest(stack, group) if "ingest" in roles else None

        def stuck() -> list[str]:
            return node.loops.stuck + ["video"] * bool(services and services.ingest.media.stuck)

        probes = probe_routes(broker, stuck, node.registry)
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
        node.loops.start("registry", node.registry.report, REPORT_EVERY_S)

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
            services.subscriptions.dismiss("the server is stopping")
