"""A session record as bytes. Its version comes first, so that no other release can misread it."""

import msgspec

from livegrain.errors import NotFoundError, UnavailableError
from livegrain.messages import decode, encode
from livegrain.session.record import RECORD_VERSION, Session


class OtherVersionError(UnavailableError):
    """The record is another release's. It is left as it is, and gives no verdict here."""


def record_key(session_id: str) -> str:
    return f"session:{session_id}"


def write_record(session: Session) -> bytes:
    return encode((RECORD_VERSION, session))


def read_record(data: bytes | None) -> Session:
    if data is None:
        raise NotFoundError("there is no such session; it may have been erased or have lapsed")
    try:
        version, session = decode(data, tuple[int, Session])
    except msgspec.DecodeError:
        version = None
    if version != RECORD_VERSION:
        raise OtherVersionError("another version of livegrain made this session; create a new one")
    return session
