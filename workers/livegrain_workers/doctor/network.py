"""Whether the ports can be opened, and whether browsers could use what is behind them."""

import contextlib
import ipaddress
import ssl
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import httpx
from cryptography import x509

from livegrain.errors import SetupError
from livegrain_workers.doctor.finding import Finding
from livegrain_workers.ingest.rtc.limits import MediaConfig
from livegrain_workers.ingest.rtc.port import MediaPort
from livegrain_workers.process.launch import DEFAULT_PORT
from livegrain_workers.process.listener import bind
from livegrain_workers.settings import Settings

_RENEW_WITHIN = timedelta(days=14)


def _port(settings: Settings) -> int:
    return DEFAULT_PORT if settings.port is None else settings.port


def _running_status(settings: Settings) -> str | None:
    """What /readyz says, if the HTTP port is taken by a server that answers like livegrain."""
    with contextlib.suppress(SetupError), bind(settings.host, _port(settings)):
        return None
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    with contextlib.suppress(httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError):
        scheme = "https" if settings.tls_cert else "http"
        url = httpx.URL(scheme=scheme, host=host, port=_port(settings), path="/readyz")
        # The certificate names the public host, not this address. Nothing secret is sent.
        return str(httpx.get(url, verify=False, trust_env=False).json()["status"])
    return None


def http_port(settings: Settings) -> Iterator[Finding]:
    where = f"{_port(settings)} on {settings.host}"
    status = _running_status(settings)
    if status is None:
        bind(settings.host, _port(settings)).close()
        yield Finding("ok", f"{where} is free")
    elif status == "ok":
        yield Finding("ok", f"{where} is held by a server that is ready")
    else:
        yield Finding("FAIL", f"{where} is held by a server that is not ready: {status}")


def udp_ports(settings: Settings) -> Iterator[Finding]:
    first, count = settings.udp_port, settings.processes or 1
    # A running server has its ports already, which leaves the addresses to check.
    held = first and _running_status(settings) is not None
    for number in range(first, first + count) if first and not held else [0]:
        config = MediaConfig(settings.host, number, settings.announced_address)
        with contextlib.closing(MediaPort(config)) as port:
            addresses = port.addresses(avoid_loopback=False)
    which = f"{first} to {first + count - 1}" if count > 1 else first
    yield Finding("ok", f"{which if first else 'any free one'}, at {', '.join(addresses)}")
    if settings.on_loopback:
        return
    if not first:
        yield Finding("warn", "it changes at each start; for a firewall, set LIVEGRAIN_UDP_PORT")
    if not any(ipaddress.ip_address(address).is_global for address in addresses):
        yield Finding("warn", "no address is public; behind NAT, set LIVEGRAIN_ANNOUNCED_ADDRESS")


def tls(settings: Settings) -> Iterator[Finding]:
    path = settings.tls_cert
    if path is None:
        if settings.on_loopback:
            yield Finding("ok", "off, which browsers allow on loopback")
        else:
            yield Finding("warn", "off; browsers need HTTPS, from a proxy or LIVEGRAIN_TLS_CERT")
        return
    try:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(path, settings.tls_key, password="")  # never a prompt
        certificate = x509.load_pem_x509_certificates(path.read_bytes())[0]
    except (OSError, ValueError) as error:
        raise SetupError(
            f"{path} and {settings.tls_key} are not a PEM certificate and its key: {error}"
        ) from error
    starts, ends = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    now = datetime.now(UTC)
    if not starts <= now <= ends:
        yield Finding("FAIL", f"{path} is valid only from {starts:%F} to {ends:%F}; replace it")
    else:
        yield Finding("warn" if ends - now < _RENEW_WITHIN else "ok", f"{path} expires {ends:%F}")


def api_key(settings: Settings) -> Iterator[Finding]:
    settings.require_key()
    if settings.api_key:
        yield Finding("ok", "set")
    elif settings.redis:
        yield Finding("warn", "not set; replicas must share one LIVEGRAIN_API_KEY")
    else:
        yield Finding("ok", "not set, so the server makes one for each run")
