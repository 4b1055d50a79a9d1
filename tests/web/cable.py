"""A network between a page and the server, for HTTP and for video, that a test can harm."""

import asyncio
import contextlib
import itertools
import re
import threading
from types import SimpleNamespace

from testbed.media import Wire


class Cable:
    def __init__(self, server, page):
        self._server, self._page = server, page
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._wires = contextlib.ExitStack()
        self._writers = []
        self._whole = True
        self._losses = itertools.repeat(False)
        self._flowing = asyncio.Event()
        self._flowing.set()

    def __enter__(self):
        self._thread.start()
        self._listener = self._run(asyncio.start_server(self._relay, "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        self._page.route("**/v1/browser/offer", self._divert_video)
        return self

    def __exit__(self, *_):
        self._page.unroute_all(behavior="ignoreErrors")
        self._run(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cut(self):
        self._run(self._cut())

    def mend(self):
        self._whole = True

    @contextlib.contextmanager
    def losing(self, pattern):
        """Drops the video's packets, either way, wherever the repeated `pattern` is true."""
        self._losses = itertools.cycle(pattern)
        try:
            yield
        finally:
            self._losses = itertools.repeat(False)

    @contextlib.contextmanager
    def stalled(self):
        """HTTP waits, and arrives afterwards."""
        self._loop.call_soon_threadsafe(self._flowing.clear)
        try:
            yield
        finally:
            self._loop.call_soon_threadsafe(self._flowing.set)

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def _divert_video(self, route):
        reply = route.fetch()
        route.fulfill(response=reply, body=self._run(self._wired(reply.text())))

    async def _wired(self, answer):
        media = SimpleNamespace(port=int(re.search(r"(\d+) typ host", answer)[1]))
        wire = Wire(media, lambda _: self._whole and not next(self._losses))
        return self._wires.enter_context(wire).divert(answer)

    async def _relay(self, reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._server.port)
        self._writers += [writer, far_writer]
        await asyncio.gather(self._pump(reader, far_writer), self._pump(far_reader, writer))

    async def _pump(self, reader, writer):
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            while self._whole and (data := await reader.read(65536)):
                await self._flowing.wait()
                writer.write(data)

    async def _cut(self):
        self._whole = False
        for writer in self._writers:
            writer.close()

    async def _close(self):
        self._listener.close()
        self._wires.close()
        await self._cut()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
