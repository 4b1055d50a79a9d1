"""A typed client for the backend API. It is safe to share between threads."""

import base64
import contextlib
import time
from collections.abc import Iterator, Mapping
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx
import jwt
from httpx_sse import connect_sse
from pydantic import BaseModel, ValidationError

from livegrain.api.requests import Match
from livegrain.api.schemas import (
    ErrorReply,
    Log,
    NewSession,
    SessionInfo,
    SessionPage,
    SignedResult,
    StateChange,
    Timeline,
)
from livegrain.errors import InputError, LivegrainError, UnavailableError
from livegrain.session.policy import Preset
from livegrain.session.record import Mode

_POLL_S = 0.25
_M = TypeVar("_M", bound=BaseModel)


class ApiError(InputError):
    """The server refused the request. A 5xx reply raises `UnavailableError` instead."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(f"{message} ({status} {code})")
        self.status = status
        self.code = code


def raise_for_error(reply: httpx.Response) -> None:
    """Turns an error reply of a livegrain server, once it has been read, into an exception."""
    if reply.is_success:
        return
    try:
        fault = ErrorReply.model_validate_json(reply.content).error
        error = ApiError(reply.status_code, fault.code, fault.message)
    except ValidationError:
        error = ApiError(reply.status_code, "unexpected", "the reply is not from livegrain")
    raise UnavailableError(str(error)) if reply.is_server_error else error


def _path(session_id: str, tail: str = "") -> str:
    if not session_id.strip("."):
        raise ApiError(404, "not_found", "there is no such session")
    return f"/v1/sessions/{quote(session_id, safe='')}{tail}"


class Client:
    def __init__(self, url: str, api_key: str, *, timeout_s: float = 10.0) -> None:
        headers = {"authorization": f"Bearer {api_key}"}
        self._http = httpx.Client(base_url=url, headers=headers, timeout=timeout_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def create_session(
        self,
        mode: Mode,
        *,
        reference: str | None = None,
        lifetime_s: float | None = None,
        origin: str | None = None,
        nonce: str | None = None,
        match: Match | None = None,
        reference_photo: bytes | None = None,
        challenge: bool = True,
        policy: Preset | Mapping[str, Any] = "standard",
        keep_best_frame_s: float | None = None,
        idempotency_key: str | None = None,
    ) -> NewSession:
        photo = None if reference_photo is None else base64.b64encode(reference_photo).decode()
        body = {
            "mode": mode,
            "reference": reference,
            "lifetime_s": lifetime_s,
            "origin": origin,
            "nonce": nonce,
            "match": match,
            "reference_photo": photo,
            "challenge": challenge,
            "policy": policy if isinstance(policy, str) else dict(policy),
            "keep_best_frame_s": keep_best_frame_s,
        }
        headers = {"idempotency-key": idempotency_key} if idempotency_key else {}
        return self._call(NewSession, "POST", "/v1/sessions", json=body, headers=headers)

    def get_session(self, session_id: str) -> SessionInfo:
        return self._call(SessionInfo, "GET", _path(session_id))

    def is_authenticated(self, session_id: str) -> bool:
        """Is the same live person there now? False too for an unknown session or a dead server."""
        try:
            return self.get_session(session_id).authenticated
        except LivegrainError as error:
            if isinstance(error, ApiError) and error.status == httpx.codes.UNAUTHORIZED:
                raise  # a wrong key is a mistake to fix, not an answer
            return False

    def list_sessions(self, *, offset: int = 0, limit: int = 100) -> SessionPage:
        page = {"offset": offset, "limit": limit}
        return self._call(SessionPage, "GET", "/v1/sessions", params=page)

    def timeline(self, session_id: str) -> Timeline:
        return self._call(Timeline, "GET", _path(session_id, "/timeline"))

    def log(self, session_id: str, *, after: int = 0) -> Log:
        """Up to 1,000 entries of the session's log, leaving out the first `after` entries."""
        return self._call(Log, "GET", _path(session_id, "/log"), params={"after": after})

    def new_token(self, session_id: str) -> NewSession:
        """Another browser token for the same session. The page that spends it takes over."""
        return self._call(NewSession, "POST", _path(session_id, "/token"))

    def confirm(self, session_id: str, breaks: int, *, overrule: bool = False) -> SessionInfo:
        """Vouches for the person seen since break number `breaks`.

        With `overrule`, it does so even if their face does not match.
        """
        return self._call(
            SessionInfo,
            "POST",
            _path(session_id, "/confirm"),
            json={"break": breaks, "overrule": overrule},
        )

    def start_challenge(self, session_id: str) -> SessionInfo:
        return self._call(SessionInfo, "POST", _path(session_id, "/challenge"))

    def challenge(self, session_id: str, *, timeout_s: float = 60.0) -> bool:
        """Asks for a challenge, and waits. True once that very challenge is passed.

        False if it is missed, out of tries or cancelled, or the time or the session ends first.
        """
        asked, deadline_s = self.start_challenge(session_id).challenge, time.monotonic() + timeout_s
        while asked and time.monotonic() < deadline_s:
            time.sleep(_POLL_S)
            session = self.get_session(session_id)
            now = session.challenge
            if now is None or now.id != asked.id:
                return False
            if now.status == "passed":
                return True
            if session.state == "ended" or now.reason == "missed" or not now.tries_left:
                return False
        return False

    def grant_tries(self, session_id: str) -> SessionInfo:
        """Gives the person a full set of tries at the challenge again."""
        return self._call(SessionInfo, "POST", _path(session_id, "/tries"))

    def end_session(self, session_id: str, *, erase: bool = False) -> SessionInfo:
        return self._call(SessionInfo, "DELETE", _path(session_id), params={"erase": erase})

    def best_frame(self, session_id: str) -> bytes:
        """A JPEG, if the session was created with `keep_best_frame_s`."""
        return self._request("GET", _path(session_id, "/best-frame")).content

    def signed_result(self, session_id: str, *, nonce: str | None = None) -> str:
        params = {"nonce": nonce} if nonce else {}
        return self._call(SignedResult, "GET", _path(session_id, "/result"), params=params).token

    def verify_result(self, token: str, *, session_id: str, nonce: str) -> dict[str, Any]:
        """The claims of a signed result. Raises `InputError` unless it is genuine, unexpired, and
        for this session and nonce."""
        keys = jwt.PyJWKSet.from_dict(self._request("GET", "/.well-known/jwks.json").json())
        try:
            claims = jwt.decode(
                token,
                keys.keys[0],
                ["ES256"],
                issuer="livegrain",
                subject=session_id,
                options={"require": ["exp", "sub"], "verify_iat": False},
            )
        except jwt.InvalidTokenError as error:
            raise InputError(f"the signed result is not valid: {error}") from error
        if claims.get("nonce") != nonce:
            raise InputError("the signed result is for another nonce")
        return claims

    def events(self, session_id: str, *, after: int = 0) -> Iterator[StateChange]:
        """Each change with a sequence number above `after`, until the session ends."""
        path, resume = _path(session_id, "/events"), {"last-event-id": str(after)}
        with self._reaching(), connect_sse(self._http, "GET", path, headers=resume) as source:
            if not source.response.is_success:
                source.response.read()
                raise_for_error(source.response)
            for event in source.iter_sse():
                if event.data:
                    yield StateChange.model_validate_json(event.data)
        if self.get_session(session_id).state != "ended":
            raise UnavailableError("the event stream broke off; resume it with `after`")

    @contextlib.contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.TransportError as error:
            raise UnavailableError(f"cannot reach {self._http.base_url}: {error}") from error

    def _request(self, method: str, path: str, **options: Any) -> httpx.Response:
        with self._reaching():
            reply = self._http.request(method, path, **options)
        raise_for_error(reply)
        return reply

    def _call(self, kind: type[_M], method: str, path: str, **options: Any) -> _M:
        return kind.model_validate_json(self._request(method, path, **options).content)
