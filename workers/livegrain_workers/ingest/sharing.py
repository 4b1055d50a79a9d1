"""Shares sessions between the ingest processes behind one HTTP port.

The kernel gives a connection to whichever process wakes first, and a proxy then keeps using it. So
an offer is passed on to the process that its session's id picks, or to the next one with room.
"""

import asyncio
import contextlib
import time
import zlib

import msgspec

from livegrain.errors import EndedError, InputError, NotFoundError, UnavailableError
from livegrain.messages import decode, encode
from livegrain_workers.ingest.admission import MAX_WAIT_S
from livegrain_workers.ingest.worker import Accepted, FullError, IngestWorker

_START_WITHIN_S = 2.0
_ANSWER_WITHIN_S = _START_WITHIN_S + MAX_WAIT_S + 1
_ERRORS = (FullError, UnavailableError, EndedError, NotFoundError, InputError)  # narrowest first


class SharingIngestWorker(IngestWorker):
    _sockets: list[str]
    _number: int

    async def share_with(self, sockets: list[str], number: int) -> asyncio.Server:
        """`sockets` has a path for each process, and this one listens on `sockets[number]`."""
        self._sockets, self._number = sockets, number
        return await asyncio.start_unix_server(self._answer, sockets[number])

    async def connect(self, session_id: str, offer_sdp: str) -> Accepted:
        first = zlib.crc32(session_id.encode()[::-1])  # reversed, so unrelated to its shard
        refusal = FullError("none of this server's processes answers")
        for step in range(len(self._sockets)):
            number = (first + step) % len(self._sockets)
            try:
                if number == self._number:
                    return await super().connect(session_id, offer_sdp)
                return await self._ask(number, session_id, offer_sdp)
            except FullError as error:
                refusal = error
            except (OSError, msgspec.DecodeError):
                continue  # it is dead, stuck or still starting
        raise refusal

    async def _ask(self, number: int, session_id: str, offer_sdp: str) -> Accepted:
        async with asyncio.timeout(_ANSWER_WITHIN_S):
            reader, writer = await asyncio.open_unix_connection(self._sockets[number])
            with contextlib.closing(writer):
                writer.write(encode((session_id, offer_sdp, time.monotonic() + _START_WITHIN_S)))
                writer.write_eof()
                accepted, error, text = decode(
                    await reader.read(), tuple[Accepted | None, int, str]
                )
        if accepted is None:
            raise _ERRORS[error](text)
        return accepted

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, msgspec.DecodeError):
            session_id, offer_sdp, until_s = decode(await reader.read(), tuple[str, str, float])
            if time.monotonic() > until_s:
                return  # another process has it by now, and a late answer would oust that one
            try:
                writer.write(encode((await super().connect(session_id, offer_sdp), 0, "")))
            except _ERRORS as error:
                kind = next(at for at, each in enumerate(_ERRORS) if isinstance(error, each))
                writer.write(encode((None, kind, str(error))))
