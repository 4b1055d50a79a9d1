"""The answering half of ICE: connectivity checks are verified and confirmed, never sent."""

import secrets
from dataclasses import dataclass, field

from aioice import stun

Address = tuple[str, int]


@dataclass(frozen=True)
class IceCredentials:
    ufrag: str = field(default_factory=lambda: secrets.token_hex(8))
    password: str = field(default_factory=lambda: secrets.token_hex(16))


@dataclass(frozen=True)
class Check:
    request: stun.Message

    @property
    def ufrag(self) -> str:
        """Names the answer, and so the peer, that this check claims to belong to."""
        return str(self.request.attributes.get("USERNAME", "")).partition(":")[0]

    def is_signed_with(self, credentials: IceCredentials) -> bool:
        return self.request.check_message_integrity(credentials.password.encode())

    def reply(self, credentials: IceCredentials, source: Address) -> bytes:
        response = stun.Message(
            stun.Method.BINDING,
            stun.Class.RESPONSE,
            self.request.transaction_id,
            {"XOR-MAPPED-ADDRESS": source[:2]},
        )
        response.add_message_integrity(credentials.password.encode())
        return bytes(response)


def read_check(datagram: bytes) -> Check | None:
    if not datagram.startswith(b"\x00\x01"):  # a binding request
        return None
    try:
        return Check(stun.parse_message(datagram))
    except ValueError:
        return None
