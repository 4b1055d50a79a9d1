"""The DTLS handshake that proves who the peer is and yields the SRTP keys (RFC 5764). No I/O."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

from aiortc import RTCCertificate, RTCDtlsFingerprint
from aiortc.rtcdtlstransport import (
    MAX_DATAGRAM_LENGTH,
    SRTP_PROFILES,
    certificate_digest,
    pack_dtls_records,
)
from OpenSSL import SSL
from pylibsrtp import Policy, Session

from livegrain_workers.ingest.rtc.internals import dtls_context
from livegrain_workers.ingest.rtc.limits import Closure, Hangup
from livegrain_workers.ingest.rtc.reorder import WINDOW_PACKETS

_READ_BYTES = 16384


@dataclass(frozen=True)
class Srtp:
    inbound: Session
    outbound: Session


class DtlsServer:
    """After any call, `outgoing` may have datagrams to send."""

    def __init__(self, expected: Sequence[RTCDtlsFingerprint]) -> None:
        certificate = RTCCertificate.generateCertificate()
        self.fingerprint = certificate.getFingerprints()[0]
        self.srtp: Srtp | None = None
        self._expected = expected
        self._ssl = SSL.Connection(dtls_context(certificate))
        self._ssl.set_ciphertext_mtu(MAX_DATAGRAM_LENGTH)
        self._ssl.set_accept_state()

    def receive(self, datagram: bytes) -> None:
        self._ssl.bio_write(datagram)
        try:
            if self.srtp is None:
                self._ssl.do_handshake()
                self._check_identity()
                self.srtp = self._derive_keys()
            while self._ssl.recv(_READ_BYTES):
                pass  # there is no data channel; reading finds the peer's goodbye
        except SSL.WantReadError:
            pass
        except SSL.Error as error:
            raise Hangup(Closure.LEFT if self.srtp else Closure.HANDSHAKE_FAILED) from error

    def retransmit(self) -> None:
        """Repeat the last flight of the handshake, if its timer has run out."""
        with contextlib.suppress(SSL.Error):
            self._ssl.DTLSv1_handle_timeout()

    def say_goodbye(self) -> None:
        with contextlib.suppress(SSL.Error):
            self._ssl.shutdown()

    def outgoing(self) -> list[bytes]:
        records = b""
        with contextlib.suppress(SSL.WantReadError):
            while True:
                records += self._ssl.bio_read(_READ_BYTES)
        return pack_dtls_records(records)

    def _check_identity(self) -> None:
        certificate = self._ssl.get_peer_certificate(as_cryptography=True)
        if certificate is None or any(
            each.value.upper() != certificate_digest(certificate, each.algorithm.lower())
            for each in self._expected
        ):
            raise Hangup(Closure.HANDSHAKE_FAILED)

    def _derive_keys(self) -> Srtp:
        chosen = self._ssl.get_selected_srtp_profile()
        profile = next((each for each in SRTP_PROFILES if each.openssl_profile == chosen), None)
        if profile is None:
            raise Hangup(Closure.HANDSHAKE_FAILED)
        material = self._ssl.export_keying_material(
            b"EXTRACTOR-dtls_srtp", 2 * (profile.key_length + profile.salt_length)
        )

        def session(side: int, ssrc_type: int) -> Session:
            policy = Policy(
                profile.get_key_and_salt(material, side),
                ssrc_type,
                srtp_profile=profile.libsrtp_profile,
            )
            policy.window_size = 2 * WINDOW_PACKETS
            return Session(policy)

        return Srtp(session(0, Policy.SSRC_ANY_INBOUND), session(1, Policy.SSRC_ANY_OUTBOUND))
