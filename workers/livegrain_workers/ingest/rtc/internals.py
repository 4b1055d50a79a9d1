"""Every use of a private aiortc or aioice name. Both packages are pinned for this file's sake."""

from aiortc import RTCCertificate
from aiortc.rtcdtlstransport import SRTP_PROFILES
from OpenSSL import SSL


def dtls_context(certificate: RTCCertificate) -> SSL.Context:
    return certificate._create_ssl_context(SRTP_PROFILES)
