"""Every error reply has one shape: `{"error": {"code", "message"}}`."""

import math
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from livegrain.broker.contract import BrokerFullError
from livegrain.errors import (
    ConflictError,
    EndedError,
    InputError,
    LivegrainError,
    NotFoundError,
    SetupError,
    UnavailableError,
)
from livegrain_workers.ingest.worker import FullError
from livegrain_workers.storage.records import OtherVersionError

_RETRY_S = 2
_MAX_MESSAGE_CHARS = 400


class Refusal(HTTPException):
    def __init__(self, status: int, code: str, message: str, retry_s: float | None = None) -> None:
        headers = {"retry-after": str(math.ceil(retry_s))} if retry_s else {}
        if status == HTTPStatus.UNAUTHORIZED:
            headers["www-authenticate"] = "Bearer"
        super().__init__(status, message, headers)
        self.code = code


def _refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case HTTPException(status_code=status):
            codes = {404: "not_found", 405: "method_not_allowed"}
            refusal = Refusal(status, codes.get(status, "bad_request"), error.detail)
            refusal.headers = error.headers
            return refusal
        case RequestValidationError():
            first = error.errors()[0]  # without its input, which may be a token
            where = ".".join(map(str, first["loc"]))
            return Refusal(422, "bad_request", f"{where}: {first['msg']}")
        case NotFoundError():
            return Refusal(404, "not_found", str(error))
        case EndedError():
            return Refusal(410, "session_ended", str(error))
        case ConflictError():
            return Refusal(409, "conflict", str(error))
        case InputError():
            return Refusal(400, "bad_request", str(error))
        case FullError():
            return Refusal(503, "server_full", str(error), _RETRY_S)
        case OtherVersionError():
            return Refusal(503, "unavailable", str(error), _RETRY_S)
        case BrokerFullError():
            return Refusal(503, "unavailable", "the broker (Redis) is out of memory", _RETRY_S)
        case UnavailableError():  # the cause is in the log: a browser is not told where Redis is
            return Refusal(503, "unavailable", "the broker (Redis) cannot be reached", _RETRY_S)
        case SetupError():
            return Refusal(409, "model_missing", str(error))
    raise error


async def reply_to(_: Request | None, error: Exception) -> JSONResponse:
    refusal = _refusal(error)
    message = refusal.detail[:_MAX_MESSAGE_CHARS].encode(errors="replace").decode()
    body = {"error": {"code": refusal.code, "message": message}}
    return JSONResponse(body, refusal.status_code, refusal.headers)


def handle_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, LivegrainError):
        app.add_exception_handler(kind, reply_to)
