"""Server-sent events, for a backend and for a browser."""

import contextlib
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any

from sse_starlette import EventSourceResponse, ServerSentEvent

from livegrain.api.schemas import StateChange
from livegrain.errors import NotFoundError, UnavailableError
from livegrain.messages import State
from livegrain.session.record import Session
from livegrain_workers.api.services import Services
from livegrain_workers.api.views import BrowserView

EVENT_STREAM: dict[int | str, dict[str, Any]] = {
    200: {"content": {"text/event-stream": {"schema": {"type": "string"}}}}
}
_BACKEND_STREAMS, _BROWSER_STREAMS = 32, 4  # for each session, in each process
_PING_S = 5
_SEND_TIMEOUT_S = 30


def changes(app: Services, session_id: str, after: int) -> EventSourceResponse:
    """The timeline after a sequence number, then each new change."""

    async def events(records: AsyncIterator[Session]) -> AsyncIterator[ServerSentEvent]:
        sent = after
        async for session in records:
            newest = session.shown.sequence if session.shown else 0
            if newest > sent:
                async for change in app.store.changes(session_id, sent):
                    if change.sequence > newest:
                        break  # an `ended` change takes its result from the record
                    data = StateChange.of(session, change).model_dump_json()
                    yield ServerSentEvent(data, id=str(change.sequence))
                sent = newest
            if session.ending:
                return

    records = app.subscriptions.follow(session_id, "backend", _BACKEND_STREAMS)
    return _respond(records, events(records))


def views(app: Services, opened: Session) -> EventSourceResponse:
    async def events(records: AsyncIterator[Session]) -> AsyncIterator[ServerSentEvent]:
        async for session in records:
            if session.tokens.spent > opened.tokens.spent:
                return  # another page has taken over
            votes = await app.store.votes(session.id) if session.options.demo else []
            view = BrowserView.of(session, app.now_s(), votes)
            yield ServerSentEvent(view.model_dump_json())
            if view.state is State.ENDED:
                return

    records = app.subscriptions.follow(opened.id, "browser", _BROWSER_STREAMS)
    return _respond(records, events(records))


def _respond(
    records: AsyncGenerator[Session], events: AsyncIterator[ServerSentEvent]
) -> EventSourceResponse:
    async def until_lost() -> AsyncIterator[ServerSentEvent]:
        # The client asks again, and that request gets the proper error.
        async with contextlib.aclosing(records):
            with contextlib.suppress(NotFoundError, UnavailableError):
                async for event in events:
                    yield event

    return EventSourceResponse(until_lost(), ping=_PING_S, send_timeout=_SEND_TIMEOUT_S)
