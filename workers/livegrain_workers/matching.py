"""The face matcher of a process. It loads, and then works, on a thread of its own."""

import asyncio
import contextlib
import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from livegrain.bursts import Burst
from livegrain.errors import NotFoundError, SetupError, UnavailableError
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.match.matcher import Matcher, match_burst
from livegrain.faces.match.photo import reference_portrait
from livegrain_workers.storage.sessions import Store

log = logging.getLogger(__name__)

_RETRY_LOAD_S = 30.0


class MatcherThread:
    """A named folder must hold the model. Otherwise a process starts with or without it."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._thread = ThreadPoolExecutor(1, "matching")
        # A large photo takes a while to decode, and no session's match may wait for it.
        self._photo_thread = ThreadPoolExecutor(1, "photos")
        self._comparing: dict[str, asyncio.Task[None]] = {}
        self._start_loading()
        if folder:
            self._loading.result()
        self._loading.add_done_callback(_warn_if_missing)

    async def available(self) -> bool:
        """Waits for a load that is under way, and starts none."""
        try:
            await asyncio.shield(asyncio.wrap_future(self._loading))
        except SetupError:
            return False
        return True

    async def require(self) -> Matcher:
        """Raises `SetupError` if the model cannot be had."""
        return await asyncio.shield(asyncio.wrap_future(self._load()))

    async def template(self, photo: bytes) -> bytes:
        """Raises `InputError` unless the photo shows exactly one face."""
        matcher, loop = await self.require(), asyncio.get_running_loop()
        portrait = await loop.run_in_executor(
            self._photo_thread, lambda: reference_portrait(photo, self._detector)
        )
        return await loop.run_in_executor(self._thread, matcher.template, portrait)

    async def match(self, store: Store, burst: Burst) -> None:
        """Starts comparing the burst's portrait with its session's face, so that no vote waits.

        Nothing happens while the model is not there, or while that session's last portrait is
        still being compared. The session then goes on asking for portraits.
        """
        loading, session_id = self._load(), burst.stamp.session
        if loading.done() and not loading.exception() and session_id not in self._comparing:
            task = asyncio.create_task(self._compare(loading.result(), store, burst))
            self._comparing[session_id] = task
            task.add_done_callback(lambda _: self._comparing.pop(session_id))

    async def _compare(self, matcher: Matcher, store: Store, burst: Burst) -> None:
        with contextlib.suppress(NotFoundError, UnavailableError):
            session = await store.get(burst.stamp.session)
            work = self._thread.submit(match_burst, matcher, burst, session.identity)
            await store.apply(session.id, await asyncio.wrap_future(work))

    @cached_property
    def _detector(self) -> FaceDetector:
        return FaceDetector()

    def _load(self) -> Future[Matcher]:
        failed = self._loading.done() and self._loading.exception()
        if failed and time.monotonic() - self._tried_s >= _RETRY_LOAD_S:
            self._start_loading()
        return self._loading

    def _start_loading(self) -> None:
        self._tried_s = time.monotonic()
        self._loading: Future[Matcher] = self._thread.submit(Matcher, self._folder)


def _warn_if_missing(loading: Future[Matcher]) -> None:
    if error := loading.exception():
        log.warning("face matching is off, so a break needs the backend's confirmation: %s", error)
