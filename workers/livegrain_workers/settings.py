"""Every setting, read from `LIVEGRAIN_*` variables and checked once at start-up."""

import difflib
import ipaddress
import os
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AnyHttpUrl,
    BeforeValidator,
    DirectoryPath,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from livegrain.errors import SetupError

PREFIX = "LIVEGRAIN_"
MIN_KEY_LENGTH = 16


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


_Port = Annotated[int, Field(ge=0, le=65535)]
_IceUrl = Annotated[str, Field(pattern=r"^(stun|turn)s?:\S+$")]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: _Port | None = None
    api_key: SecretStr | None = None
    demo: bool = True
    tls_cert: FilePath | None = None
    tls_key: FilePath | None = None
    trusted_proxies: str = "127.0.0.1,::1"

    model: str = "default"
    backbone_dir: DirectoryPath | None = None
    matcher_dir: DirectoryPath | None = None

    redis_url: SecretStr | None = None
    shards: int = Field(1, ge=1, le=256)
    processes: int | None = Field(None, ge=1, le=256)

    udp_port: _Port = 0
    announced_address: str | None = None
    bitrate_bps: int | None = Field(None, ge=100_000, le=4_000_000)
    ice_urls: Annotated[tuple[_IceUrl, ...], NoDecode, BeforeValidator(_split)] = ()
    turn_secret: SecretStr | None = None

    max_sessions: int = Field(50, ge=1)
    max_requests_per_s: int = Field(1000, ge=1)
    max_failures: int = Field(5, ge=1)
    token_ttl_s: float = Field(300, gt=0, le=3600)
    retention_s: float = Field(3600, ge=1, le=7 * 86400)
    drain_s: float = Field(5, ge=0)

    webhook_urls: Annotated[tuple[AnyHttpUrl, ...], NoDecode, BeforeValidator(_split)] = ()
    webhook_secret: SecretStr | None = None

    log_level: Annotated[
        Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)
    ] = "info"

    @property
    def on_loopback(self) -> bool:
        return is_loopback(self.host)

    @property
    def demo_on(self) -> bool:
        return self.demo and self.on_loopback

    @property
    def redis(self) -> str | None:
        return self.redis_url.get_secret_value() if self.redis_url else None

    @model_validator(mode="after")
    def _pairs(self) -> Self:
        if (self.tls_cert is None) != (self.tls_key is None):
            raise ValueError("set both LIVEGRAIN_TLS_CERT and LIVEGRAIN_TLS_KEY, or neither")
        if self.webhook_urls and self.webhook_secret is None:
            raise ValueError("LIVEGRAIN_WEBHOOK_URLS needs LIVEGRAIN_WEBHOOK_SECRET")
        if self.turn_secret is None and any(url.startswith("turn") for url in self.ice_urls):
            raise ValueError("a TURN server in LIVEGRAIN_ICE_URLS needs LIVEGRAIN_TURN_SECRET")
        return self

    def require_key(self) -> None:
        """Refuses to serve the API beyond this machine without a key that is hard to guess."""
        key = self.api_key.get_secret_value() if self.api_key else ""
        if not self.on_loopback and len(key) < MIN_KEY_LENGTH:
            raise SetupError(
                f"to listen on {self.host}, set LIVEGRAIN_API_KEY to at least {MIN_KEY_LENGTH} "
                "characters, such as the output of `openssl rand -hex 24`"
            )


def load_settings(**flags: Any) -> Settings:
    """The environment's settings, overridden by the flags that are not None."""
    known = [PREFIX + name.upper() for name in Settings.model_fields]
    for name in os.environ:
        # Other programs use the prefix too (a backend's LIVEGRAIN_URL, Kubernetes' service
        # links), so only what looks like a slip of the hand is refused.
        unknown = name.startswith(PREFIX) and name not in known
        if unknown and (meant := difflib.get_close_matches(name, known, 1, 0.91)):
            raise SetupError(f"{name} is not a setting; did you mean {meant[0]}?")
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]  # its input is left out, since that may be a secret
        message = first["msg"].removeprefix("Value error, ")
        where = f"{PREFIX}{str(first['loc'][0]).upper()}: " if first["loc"] else ""
        raise SetupError(where + message) from None
