"""Everything that proves who may do what. All of it derives from the API key, so replicas that
share the key agree with no stored secret, and changing the key revokes the rest."""

import base64
import hashlib
import hmac
from typing import Any, Literal

import jwt
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from jwt.algorithms import ECAlgorithm

from livegrain.api.schemas import IceServer
from livegrain_workers.settings import Settings

TURN_CREDENTIAL_TTL_S = 600

Purpose = Literal["token", "resume"]


class Credentials:
    def __init__(self, settings: Settings) -> None:
        assert settings.api_key is not None
        self._settings = settings
        self._api_key = settings.api_key.get_secret_value().encode()
        # Slow on purpose: tokens and the public key must not make the API key easy to guess.
        derived = hashlib.scrypt(self._api_key, salt=b"livegrain", n=2**14, r=8, p=1, dklen=63)
        self._tokens = AESSIV(derived[:32])
        self._signing_key = ec.derive_private_key(int.from_bytes(derived[32:]) + 1, ec.SECP256R1())
        public = ECAlgorithm.to_jwk(self._signing_key.public_key(), as_dict=True)
        self._key_id = hashlib.sha256(public["x"].encode()).hexdigest()[:16]
        self.jwks = {"keys": [{**public, "kid": self._key_id, "use": "sig", "alg": "ES256"}]}

    def is_api_key(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), self._api_key)

    def issue(self, purpose: Purpose, session_id: str, number: int) -> str:
        """The id, encrypted: a spent token must not reveal it, since it opens forward-auth."""
        return self._tokens.encrypt(f"{session_id}.{number}".encode(), [purpose.encode()]).hex()

    def session_of(self, purpose: Purpose, given: str) -> tuple[str, int] | None:
        """The session that a browser's credential opens and its token's number, if genuine."""
        try:
            text = self._tokens.decrypt(bytes.fromhex(given), [purpose.encode()]).decode()
            session_id, _, number = text.partition(".")
            return session_id, int(number)
        except (InvalidTag, ValueError):
            return None

    def sign(self, claims: dict[str, Any]) -> str:
        return jwt.encode(claims, self._signing_key, "ES256", {"kid": self._key_id})

    def ice_servers(self, now_s: float) -> list[IceServer]:
        """With TURN credentials in the form that coturn's `use-auth-secret` checks."""
        urls, secret = self._settings.ice_urls, self._settings.turn_secret
        stun = [url for url in urls if url.startswith("stun")]
        turn = [url for url in urls if url.startswith("turn")]
        servers = [IceServer(urls=stun)] if stun else []
        if turn and secret:
            user = f"{int(now_s) + TURN_CREDENTIAL_TTL_S}:livegrain"
            digest = hmac.digest(secret.get_secret_value().encode(), user.encode(), "sha1")
            password = base64.b64encode(digest).decode()
            servers.append(IceServer(urls=turn, username=user, credential=password))
        return servers
