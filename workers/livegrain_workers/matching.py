"""The face matcher of a process: loaded when a session first asks for it, on its own thread."""

import asyncio
import contextlib
import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from livegrain.bursts import Burst
from livegrain.errors import NotFoundError
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.match.matcher import Matcher, match_burst
from livegrain.faces.match.photo import reference_portrait
from livegrain_workers.storage.sessions import Store

log = logging.getLogger(__name__)

_RETRY_LOAD_S = 30.0


class MatcherThread:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._thread = ThreadPoolExecutor(1, "matching")
        self._loading: Future[Matcher] | None = None
        self._tried_s = 0.0
        if folder:
            self._load().result()

    async def require(self) -> None:
        """Raises `SetupError` if the model cannot be had."""
        await asyncio.shield(asyncio.wrap_future(self._load()))

    async def template(self, photo: bytes) -> bytes:
        """Raises `InputError` unless the photo shows exactly one face."""

        def embed() -> bytes:
            portrait = reference_portrait(photo, self._detector)
            return self._load().result().embed(portrait).tobytes()

        await self.require()
        return await asyncio.wrap_future(self._thread.submit(embed))

    async def match(self, store: Store, burst: Burst) -> None:
        """Compares the burst's portrait with its session's face, and records the outcome.

        Nothing happens while the model is not there: the session stays unmatched, and no other
        session waits.
        """
        loading = self._load()
        if not loading.done() or loading.exception():
            return
        with contextlib.suppress(NotFoundError):
            session = await store.get(burst.stamp.session)
            template = session.identity.template
            work = self._thread.submit(match_burst, loading.result(), burst, template)
            await store.apply(session.id, await asyncio.wrap_future(work))

    @cached_property
    def _detector(self) -> FaceDetector:
        return FaceDetector()

    def _load(self) -> Future[Matcher]:
        last = self._loading
        if last is not None:
            failure = last.exception() if last.done() else None
            if failure is None or time.monotonic() - self._tried_s < _RETRY_LOAD_S:
                return last
            log.warning("face matching is unavailable: %s", failure)
        self._tried_s = time.monotonic()
        self._loading = self._thread.submit(Matcher, self._folder)
        return self._loading
