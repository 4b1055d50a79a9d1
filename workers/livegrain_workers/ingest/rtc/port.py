"""The process's one UDP port: its sockets, the addresses to announce, and reading in batches."""

import contextlib
import ipaddress
import socket
import struct
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import ifaddr

from livegrain.errors import SetupError
from livegrain_workers.ingest.rtc.ice import Address
from livegrain_workers.ingest.rtc.limits import MediaConfig

_BUFFER_BYTES = 4 * 1024 * 1024  # the only queue before the decoder; the system may cap it
_DATAGRAM_BYTES = 1500
_SO_TIMESTAMP = 29 if sys.platform == "linux" else 0x400  # the socket module does not name it
_TIMEVAL = struct.Struct("@li" if sys.platform == "darwin" else "@ll")
_ANCILLARY_BYTES = socket.CMSG_SPACE(16)


class Route(NamedTuple):
    """The way back to one remote address."""

    socket: socket.socket
    address: Address

    def send(self, datagram: bytes) -> None:
        with contextlib.suppress(OSError):  # a full buffer or a missing route is packet loss
            self.socket.sendto(datagram, self.address)


class MediaPort:
    def __init__(self, config: MediaConfig) -> None:
        host = _resolve(config.host, "the media host")
        self.number = config.udp_port
        self._sockets: dict[str, socket.socket] = {}
        self._host = ipaddress.ip_address(host)
        self._announced = config.announced_address and _resolve(
            config.announced_address, "the announced address"
        )
        try:
            for address in ("::", "0.0.0.0") if host == "::" else (host,):
                self._bind(address)
        except OSError as error:
            self.close()
            raise SetupError(
                f"cannot open UDP port {config.udp_port} on {host}: {error.strerror}; "
                "choose another media port"
            ) from error

    def addresses(self, *, avoid_loopback: bool) -> list[str]:
        """What to announce, best first.

        Firefox will not call a loopback address from any other. For it, a loopback server also
        opens the port on the machine's other addresses, where `admits` keeps other machines out.
        """
        if self._announced:
            return [self._announced]
        if self._host.is_unspecified:
            return [*_own_addresses(ipv6=self._host.version == 6), "127.0.0.1"]
        if not (avoid_loopback and self._host.is_loopback):
            return [str(self._host)]
        others = _own_addresses(ipv6=False)
        for address in set(others) - set(self._sockets):
            with contextlib.suppress(OSError):
                self._bind(address)
        return [str(self._host), *(address for address in others if address in self._sockets)]

    def admits(self, route: Route) -> bool:
        if not self._host.is_loopback or route.socket is self._sockets[str(self._host)]:
            return True
        return route.address[0] in self._sockets

    def read(
        self, handle: Callable[[bytes, socket.socket, Address, float], None], until_s: float
    ) -> float:
        """Pass on waiting datagrams until `until_s`, and return the time up to which all are read.

        Each has the kernel's time of arrival, as `time.monotonic()`: video that waited here while
        the process was busy or paused must not pass for new.
        """
        read_until_s = now_s = time.monotonic()
        offset_s = now_s - time.time()
        for each in list(self._sockets.values()):
            while True:
                try:
                    datagram, stamps, _, source = each.recvmsg(_DATAGRAM_BYTES, _ANCILLARY_BYTES)
                except OSError:
                    break
                seconds, microseconds = _TIMEVAL.unpack_from(stamps[0][2])
                now_s = time.monotonic()
                arrived_s = min(now_s, seconds + microseconds * 1e-6 + offset_s)
                if datagram:
                    handle(datagram, each, source, arrived_s)
                if now_s > until_s:
                    read_until_s = min(read_until_s, arrived_s)
                    break
        return read_until_s

    def close(self) -> None:
        for each in self._sockets.values():
            each.close()

    def _bind(self, address: str) -> None:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        with contextlib.ExitStack() as on_failure:
            udp = on_failure.enter_context(socket.socket(family, socket.SOCK_DGRAM))
            if family == socket.AF_INET6:
                udp.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
            udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
            udp.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMP, 1)
            udp.setblocking(False)
            udp.bind((address, self.number))
            on_failure.pop_all()
        self.number = udp.getsockname()[1]
        self._sockets[address] = udp


def _resolve(name: str, setting: str) -> str:
    try:
        found = socket.getaddrinfo(name, None, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError) as error:
        raise SetupError(f"{setting} {name!r} is not an address or a known name") from error
    return str(min(found, key=lambda each: each[0] != socket.AF_INET)[4][0])


def _own_addresses(*, ipv6: bool) -> list[str]:
    found = (
        ipaddress.ip_address(each.ip if isinstance(each.ip, str) else each.ip[0])
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
        if ipv6 or each.is_IPv4
    )
    return [str(each) for each in found if not (each.is_loopback or each.is_link_local)]
