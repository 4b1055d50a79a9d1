"""Visitors who keep sending video, and a backend that keeps asking about them, on their own thread.

The backend confirms every break at once. It is the most trusting one possible, so only the server
stands between a fault and a false `authenticated`.
"""

import asyncio
import contextlib
import itertools
import random
import threading
import time

import httpx

from testbed.oracle import MAX_AGE_S, Oracle, Reading
from testbed.visitor import Visitor, http_client
from testbed.waiting import wait_until

ASK_EVERY_S = 0.15


class Crowd:
    """`replicas` is a list of API processes, which may change."""

    def __init__(self, replicas):
        self.oracle = Oracle()
        self.visitors = []
        self.answers = []  # of (Reading, the session as the API gave it)
        self.statuses = set()
        self._replicas = replicas
        self._latest = {}
        self._tasks = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        for replica in self._replicas:
            self._start(replica, self._ask(replica))
        return self

    def __exit__(self, *_):
        try:
            self._run(self._stop(list(self._tasks)))
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()

    @property
    def genuine(self):
        return [visitor for visitor in self.visitors if visitor not in self.oracle.impostors]

    def admit(self, recording, genuine=True, **request):
        number, replica = len(self.visitors), self._running()[0]
        visitor = self._run(Visitor(recording, number).join(replica.url, replica.key, **request))
        if not genuine:
            self.oracle.impostors.add(visitor)
        self.visitors.append(visitor)
        turns = itertools.count(number)
        self._start(visitor, visitor.stay(lambda: self._url(next(turns))))
        return visitor

    def dismiss(self):
        visitors, self.visitors = self.visitors, []
        self._run(self._stop(visitors))

    def reconnect(self, url):
        """Whoever is connected to `url` connects again."""
        for visitor in self.visitors:
            if visitor.url == url:
                self._loop.call_soon_threadsafe(visitor.reconnect)

    def wait_for_verdicts(self, visitors=None):
        """Until each is authenticated by video sent after this call, or `spoof` if an impostor."""
        called_s = time.time()
        waiting = set(visitors or self.visitors)

        def judged(visitor):
            session = self._latest.get(visitor, {})
            if visitor in self.oracle.impostors:
                return session.get("state") == "spoof"
            return (session.get("valid_until") or 0) - MAX_AGE_S > called_s

        def all_judged():
            self._raise_failures()
            waiting.difference_update(list(filter(judged, waiting)))
            return not waiting

        self._latest.clear()
        try:
            wait_until(all_judged, "verdicts", 90)
        except AssertionError as error:
            error.add_note(f"Last seen: {[self._latest.get(visitor) for visitor in waiting]}")
            raise

    def _running(self):
        return [each for each in self._replicas if each.process.poll() is None] or self._replicas

    def _url(self, turn):
        running = self._running()
        return running[turn % len(running)].url

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def _start(self, owner, coroutine):
        async def start():
            self._tasks[owner] = asyncio.create_task(coroutine)

        self._run(start())

    def _raise_failures(self):
        for task in list(self._tasks.values()):
            if task.done():
                task.result()

    async def _stop(self, owners):
        running = {self._tasks.pop(owner) for owner in owners}
        while running:  # a library may swallow one cancellation
            for task in running:
                task.cancel()
            _, running = await asyncio.wait(running, timeout=1)

    async def _ask(self, replica):
        choices = random.Random(0)
        async with http_client(base_url=replica.url, headers=replica.api.headers) as api:
            while True:
                for visitor in list(self.visitors):
                    with contextlib.suppress(httpx.TransportError):
                        await self._read(api, visitor, forward_auth=choices.random() < 0.25)
                await asyncio.sleep(ASK_EVERY_S)

    async def _read(self, api, visitor, forward_auth):
        path, asked_s = f"/v1/sessions/{visitor.session}", time.monotonic()
        headers = {"x-livegrain-session": visitor.session}
        reply = await api.get("/v1/auth" if forward_auth else path, headers=headers)
        self.statuses.add(reply.status_code)
        session = reply.json() if reply.status_code == 200 else {}
        live, authenticated = session.get("state") == "live", session.get("authenticated")
        claimed = bool(live or authenticated or reply.status_code == 204)
        reading = Reading(visitor, asked_s, time.monotonic(), claimed)
        self.oracle.readings.append(reading)
        if session:
            self._latest[visitor] = session
            self.answers.append((reading, session))
        if live and not authenticated:
            await api.post(f"{path}/confirm", json={"break": session["breaks"]})
