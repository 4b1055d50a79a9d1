"""Makes a session from a backend's request, once for each idempotency key."""

import base64
import contextlib
import hashlib
import secrets

from livegrain.api.requests import DEFAULT_LIFETIME_S, SessionRequest
from livegrain.api.schemas import NewSession, SessionInfo
from livegrain.errors import ConflictError, InputError, NotFoundError
from livegrain.messages import decode, encode
from livegrain.session.identity import Identity
from livegrain.session.record import MatchSource, Options, Session
from livegrain_workers.api.guards import refuse_if_throttled
from livegrain_workers.api.services import Services
from livegrain_workers.storage.sessions import new_session_id


def token_expires_s(app: Services, session: Session) -> float:
    issued_s = session.tokens.issued_s or session.created_s
    return min(issued_s + app.settings.token_ttl_s, session.expires_s)


def with_token(app: Services, session: Session) -> NewSession:
    now_s = app.now_s()
    return NewSession(
        **vars(SessionInfo.of(session, now_s)),
        token=app.credentials.issue("token", session.id, session.tokens.issued),
        token_expires_at=token_expires_s(app, session),
        ice_servers=app.credentials.ice_servers(now_s),
    )


async def create_session(
    app: Services, request: SessionRequest, idempotency_key: str | None = None, demo: bool = False
) -> NewSession:
    if idempotency_key is None:
        return with_token(app, await app.store.create(await _draft(app, request, demo)))
    return with_token(app, await _create_once(app, request, idempotency_key))


async def _create_once(app: Services, request: SessionRequest, idempotency_key: str) -> Session:
    broker = app.store.broker
    key = f"idempotency:{hashlib.sha256(idempotency_key.encode()).hexdigest()}"
    asked = hashlib.sha256(encode((request.model_dump_json(), request.policy.resolved()))).digest()
    while True:
        (claim,) = await broker.get([key])
        if claim is not None:
            session_id, first_asked = decode(claim, tuple[str, bytes])
            with contextlib.suppress(NotFoundError):  # erasing a session frees its key
                session = await app.store.get(session_id)
                if first_asked != asked:
                    raise ConflictError("this Idempotency-Key was used for a different request")
                return session
        # The session comes first, so that a key never names one that does not exist yet.
        session = await app.store.create(await _draft(app, request, demo=False))
        lifetime_s = session.expires_s - session.created_s
        if await broker.swap(key, claim, encode((session.id, asked)), lifetime_s):
            return session
        await app.store.erase(session.id)


async def _draft(app: Services, request: SessionRequest, demo: bool) -> Session:
    await refuse_if_throttled(app, request.reference)
    match, templates = await _match_source(app, request), []
    if request.reference_photo is not None:
        templates.append(await app.matching.template(_photo(request.reference_photo)))
    as_given = request.model_dump(exclude={"lifetime_s", "reference_photo", "match", "policy"})
    policy, now_s = request.policy.resolved(), app.now_s()
    return Session(
        id=new_session_id(now_s),
        model=app.bundle.version,
        rule=app.bundle.info.rule.at(policy.strictness),
        created_s=now_s,
        expires_s=now_s + (request.lifetime_s or DEFAULT_LIFETIME_S[request.mode]),
        options=Options(demo=demo, match=match, policy=policy, **as_given),
        seed=secrets.token_hex(16),
        identity=Identity(templates=tuple(templates)),
    )


async def _match_source(app: Services, request: SessionRequest) -> MatchSource | None:
    if request.match is None:
        by_default = request.mode == "continuous" and await app.matching.available()
        return "first_face" if by_default else None
    if request.match == "none":
        return None
    await app.matching.require()
    return request.match


def _photo(text: str) -> bytes:
    try:
        return base64.b64decode(text.rpartition("base64,")[2])  # a data: URL is welcome too
    except ValueError as error:
        raise InputError("reference_photo is not base64") from error
