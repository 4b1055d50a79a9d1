"""Reading an offer, and writing the answer that sets the sender's codec, frame rate and bitrate."""

import ipaddress
import math
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from aiortc import RTCDtlsFingerprint, RTCRtpCodecParameters
from aiortc.rtcdtlstransport import X509_DIGEST_ALGORITHMS
from aiortc.sdp import SessionDescription

from livegrain.errors import InputError
from livegrain_workers.ingest.rtc.ice import IceCredentials
from livegrain_workers.ingest.rtc.limits import MAX_OFFER_BYTES, MediaConfig

_MAX_CODECS = 128  # payload types have seven bits, and parsing is quadratic in their count
_HOST_PRIORITY = 2130706431


@dataclass(frozen=True)
class Offer:
    mid: str
    bundled: bool
    fingerprints: tuple[RTCDtlsFingerprint, ...]
    codec: str  # "h264" or "vp8", as FFmpeg names them
    payload_type: int
    profile_level_id: str | None
    from_firefox: bool


def read_offer(sdp: str) -> Offer:
    """Candidates are never looked at: the peer is learnt from its own connectivity checks."""
    if len(sdp) > MAX_OFFER_BYTES or sdp.count("a=rtpmap:") > _MAX_CODECS:
        raise InputError(
            f"the offer is too large: at most {MAX_OFFER_BYTES} bytes and {_MAX_CODECS} codecs"
        )
    if not sdp.startswith("v=0"):
        raise InputError("the offer is not SDP: send RTCPeerConnection.localDescription.sdp")
    try:
        session = SessionDescription.parse(re.sub(r"(?m)^a=(candidate|ssrc).*$", "", sdp))
    except ValueError as error:
        raise InputError(f"the offer is malformed: {str(error)[:100]!r}") from error
    if [media.kind for media in session.media] != ["video"]:
        raise InputError("the offer must hold one video track and nothing else")
    (media,) = session.media
    if media.direction in ("recvonly", "inactive") or media.port == 0:
        raise InputError("the offer's video track sends nothing: add it as sendonly")
    if not (media.ice and media.ice.usernameFragment and media.ice.password):
        raise InputError("the offer has no ICE credentials")
    if media.dtls is None or media.dtls.role == "server":
        raise InputError("the offer must have a=setup:actpass or a=setup:active")
    fingerprints = tuple(
        each for each in media.dtls.fingerprints if each.algorithm.lower() in X509_DIGEST_ALGORITHMS
    )
    if not fingerprints:
        raise InputError("the offer has no SHA-256, SHA-384 or SHA-512 fingerprint")
    if not re.fullmatch(r"[\w.-]{1,32}", media.rtp.muxId, re.ASCII):
        raise InputError("the offer has no valid a=mid")
    codec = min(filter(_usable, media.rtp.codecs), key=_decoding_cost, default=None)
    if codec is None or codec.payloadType is None:
        raise InputError("the offer has neither H.264 (packetization-mode=1) nor VP8")
    return Offer(
        mid=media.rtp.muxId,
        bundled=any(group.semantic == "BUNDLE" for group in session.group),
        fingerprints=fingerprints,
        codec=codec.name.lower(),
        payload_type=codec.payloadType,
        profile_level_id=_profile_level_id(codec),
        from_firefox=(session.origin or "").startswith("mozilla"),
    )


def _profile_level_id(codec: RTCRtpCodecParameters) -> str | None:
    value = str(codec.parameters.get("profile-level-id")).lower()
    return value if re.fullmatch("(42|4d|64)[0-9a-f]{4}", value) else None


def _usable(codec: RTCRtpCodecParameters) -> bool:
    if codec.name.lower() == "h264":
        return codec.parameters.get("packetization-mode") == "1" and bool(_profile_level_id(codec))
    return codec.name.lower() == "vp8"


def _decoding_cost(codec: RTCRtpCodecParameters) -> tuple[bool, bool]:
    """H.264 is cheaper than VP8. Its constrained baseline is also the one every encoder has."""
    return codec.name.lower() != "h264", not (_profile_level_id(codec) or "").startswith("42e0")


def write_answer(
    offer: Offer,
    config: MediaConfig,
    credentials: IceCredentials,
    fingerprint: RTCDtlsFingerprint,
    addresses: Sequence[str],
    port: int,
) -> str:
    """No header extension is negotiated, so senders rotate frames themselves and obey REMB."""
    kind, fps, kbps = offer.payload_type, math.ceil(config.fps), config.bitrate_bps // 1000
    if offer.codec == "h264":
        parameters = (
            "level-asymmetry-allowed=1;packetization-mode=1;"
            f"profile-level-id={offer.profile_level_id}"
        )
    else:
        parameters = f"max-fs={config.max_pixels // 256};max-fr={fps}"
    lines = [
        "v=0",
        f"o=- {secrets.randbits(62)} 1 IN IP4 0.0.0.0",
        "s=-",
        "t=0 0",
        "a=ice-lite",
        *([f"a=group:BUNDLE {offer.mid}"] if offer.bundled else []),
        f"m=video {port} UDP/TLS/RTP/SAVPF {kind}",
        f"c=IN IP{ipaddress.ip_address(addresses[0]).version} {addresses[0]}",
        f"b=AS:{kbps}",
        f"b=TIAS:{config.bitrate_bps}",
        f"a=mid:{offer.mid}",
        "a=recvonly",
        f"a=framerate:{fps}",
        "a=rtcp-mux",
        "a=rtcp-rsize",
        f"a=ice-ufrag:{credentials.ufrag}",
        f"a=ice-pwd:{credentials.password}",
        f"a=fingerprint:{fingerprint.algorithm} {fingerprint.value}",
        "a=setup:passive",
        f"a=rtpmap:{kind} {offer.codec.upper()}/90000",
        *(f"a=rtcp-fb:{kind} {feedback}" for feedback in ("nack", "nack pli", "goog-remb")),
        # Left alone, Chromium starts at a rate that erases skin texture, and climbs for seconds.
        f"a=fmtp:{kind} {parameters};x-google-start-bitrate={kbps};x-google-max-bitrate={kbps}",
        *(
            f"a=candidate:{rank + 1} 1 udp {_HOST_PRIORITY - 256 * rank} {address} {port} typ host"
            for rank, address in enumerate(addresses)
        ),
        "a=end-of-candidates",
    ]
    return "\r\n".join(lines) + "\r\n"
