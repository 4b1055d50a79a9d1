"""Makes a session from a backend's request, once for each idempotency key."""

import base64
import hashlib

from livegrain.api.schemas import DEFAULT_LIFETIME_S, NewSession, SessionInfo, SessionRequest
from livegrain.errors import ConflictError, InputError
from livegrain.messages import decode, encode
from livegrain.session.identity import Identity
from livegrain.session.record import Options, Session
from livegrain_workers.api.guards import refuse_if_throttled
from livegrain_workers.api.services import Services
from livegrain_workers.storage.sessions import new_session_id


def token_expires_s(app: Services, session: Session) -> float:
    return min(session.created_s + app.settings.token_ttl_s, session.expires_s)


async def create_session(
    app: Services, request: SessionRequest, idempotency_key: str | None = None, demo: bool = False
) -> NewSession:
    if idempotency_key is None:
        session = await app.store.create(await _draft(app, request, demo))
    else:
        session = await _create_once(app, request, idempotency_key)
    now_s = app.now_s()
    return NewSession(
        **vars(SessionInfo.of(session, now_s)),
        token=app.credentials.issue("token", session.id),
        token_expires_at=token_expires_s(app, session),
        ice_servers=app.credentials.ice_servers(now_s),
    )


async def _create_once(app: Services, request: SessionRequest, idempotency_key: str) -> Session:
    broker = app.store.broker
    key = f"idempotency:{hashlib.sha256(idempotency_key.encode()).hexdigest()}"
    asked = hashlib.sha256(request.model_dump_json().encode()).digest()
    while (claim := (await broker.get([key]))[0]) is None:
        # The session comes first, so that a key never names one that does not exist yet.
        session = await app.store.create(await _draft(app, request, demo=False))
        lifetime_s = session.expires_s - session.created_s
        if await broker.swap(key, None, encode((session.id, asked)), lifetime_s):
            return session
        await app.store.erase(session.id)
    session_id, first_asked = decode(claim, tuple[str, bytes])
    if first_asked != asked:
        raise ConflictError("this Idempotency-Key was used for a different request")
    return await app.store.get(session_id)


async def _draft(app: Services, request: SessionRequest, demo: bool) -> Session:
    await refuse_if_throttled(app, request.reference)
    template = None
    if request.reference_photo is not None:
        template = await app.matching.template(_photo(request.reference_photo))
    elif request.match:
        await app.matching.require()
    now_s = app.now_s()
    return Session(
        id=new_session_id(now_s),
        model=app.bundle.version,
        rule=app.bundle.info.rule,
        created_s=now_s,
        expires_s=now_s + (request.lifetime_s or DEFAULT_LIFETIME_S[request.mode]),
        options=Options(demo=demo, **request.model_dump(exclude={"lifetime_s", "reference_photo"})),
        identity=Identity(template=template),
    )


def _photo(text: str) -> bytes:
    try:
        return base64.b64decode(text.rpartition("base64,")[2])  # a data: URL is welcome too
    except ValueError as error:
        raise InputError("reference_photo is not base64") from error
