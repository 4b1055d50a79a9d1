"""Every use of a private aiortc or aioice name. Both packages are pinned for this file's sake."""

from collections.abc import Callable

from aioice import Candidate
from aiortc import RTCCertificate, RTCDtlsTransport, RTCRtpSender
from aiortc.rtcdtlstransport import SRTP_PROFILES
from OpenSSL import SSL


def dtls_context(certificate: RTCCertificate) -> SSL.Context:
    return certificate._create_ssl_context(SRTP_PROFILES)


def on_keyframe_request(sender: RTCRtpSender, callback: Callable[[], None]) -> None:
    """aiortc tells only its own encoder, which a track of ready packets does not use."""
    sender._send_keyframe = callback  # type: ignore[method-assign]


def gather_loopback_too(transport: RTCDtlsTransport) -> None:
    """aioice leaves out 127.0.0.1, and so has no candidate on a machine with nothing else."""
    connection = transport.transport.iceGatherer._connection
    gather = connection.get_component_candidates

    async def with_loopback(
        component: int,
        addresses: list[str],
        timeout: int = 5,  # noqa: ASYNC109
    ) -> list[Candidate]:
        return await gather(component, [*addresses, "127.0.0.1"], timeout)

    connection.get_component_candidates = with_loopback  # type: ignore[method-assign]
