"""What a signed result says, and for how long."""

from typing import Any

from livegrain.api.schemas import SessionInfo
from livegrain.errors import EndedError
from livegrain.session.record import Session
from livegrain.session.verdict import MAX_AGE_S

# A check's evidence is the finished check, and the sign-up that follows needs a moment to use it.
CHECK_RESULT_TTL_S = 300


def result_claims(session: Session, nonce: str | None, now_s: float) -> dict[str, Any]:
    info = SessionInfo.of(session, now_s)
    expires_s = info.valid_until or now_s + MAX_AGE_S
    if info.result:
        expires_s = session.end_s + CHECK_RESULT_TTL_S
        if expires_s <= now_s:
            raise EndedError(f"the check ended more than {CHECK_RESULT_TTL_S} s ago")
    shown = {
        "mode",
        "reference",
        "state",
        "authenticated",
        "reasons",
        "result",
        "challenge",
        "assurance",
        "match",
        "flags",
        "model",
    }
    return {
        "iss": "livegrain",
        "sub": session.id,
        "nonce": nonce or session.options.nonce,
        "iat": int(now_s),
        "exp": int(expires_s),  # rounded down, so never past the evidence
        **info.model_dump(mode="json", include=shown),
    }
