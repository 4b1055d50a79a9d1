"""All that a browser is told of its session: states, hints and prompts, and never a score."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from pydantic import BaseModel

from livegrain.api.schemas import result_of
from livegrain.messages import Problem, State
from livegrain.session.challenge import Action
from livegrain.session.realtime import Cause, Status
from livegrain.session.record import Assurance, Mode, Result, Session
from livegrain.session.verdict import Verdict, verdict
from livegrain.session.votes import MAJORITY_WINDOWS, VOTING_WINDOWS
from livegrain.session.windows import Vote

_DEMO_VOTES = 40
_WARNING_S = 20.0  # before a match expires

Need = Literal["match", "confirmation"]


class PromptView(BaseModel):
    action: Action
    step: int
    steps: int
    remaining_s: float
    progress: float


class ChallengeView(BaseModel):
    id: str
    cause: Cause
    status: Status
    ready: bool
    reason: str | None
    tries_left: int
    due_in_s: int | None
    prompt: PromptView | None

    @staticmethod
    def of(session: Session, now_s: float) -> "ChallengeView | None":
        realtime = session.realtime
        if not (challenge := realtime.challenge):
            return None
        prompt = challenge.attempt.prompt(now_s) if challenge.attempt else None
        return ChallengeView(
            id=challenge.id,
            cause=challenge.cause,
            status=challenge.status,
            ready=challenge.ready,
            reason=challenge.reason,
            tries_left=realtime.tries_left,
            due_in_s=max(0, int(realtime.deadline_s - now_s)) if realtime.spot_check_due else None,
            prompt=PromptView(**msgspec.structs.asdict(prompt)) if prompt else None,
        )


class VoteView(BaseModel):
    index: int
    live: bool


class BrowserView(BaseModel):
    session: str
    mode: Mode
    assurance: Assurance
    state: State
    authenticated: bool
    reasons: list[str]
    hint: Problem | None
    needs: Need | None
    progress: float
    result: Result | None
    challenge: ChallengeView | None
    votes: list[VoteView]  # demo sessions only: single votes would help an attacker to adjust

    @staticmethod
    def of(session: Session, now_s: float, votes: Sequence[Vote]) -> "BrowserView":
        seen, options = verdict(session, now_s), session.options
        needed = VOTING_WINDOWS if options.mode == "check" else MAJORITY_WINDOWS
        return BrowserView(
            session=session.id,
            mode=options.mode,
            assurance=options.assurance,
            state=seen.state,
            authenticated=seen.authenticated,
            reasons=list(seen.reasons),
            hint=seen.hint,
            needs=_need(session, seen, now_s),
            progress=min(1.0, len(session.ledger.recent) / needed),
            result=result_of(session, seen.state),
            challenge=ChallengeView.of(session, now_s),
            votes=[VoteView(index=vote.index, live=vote.live) for vote in votes[-_DEMO_VOTES:]],
        )


def _need(session: Session, seen: Verdict, now_s: float) -> Need | None:
    """What would prove, or go on proving, that a live face is the right person's."""
    if seen.state is not State.LIVE or session.identity.verified(now_s + _WARNING_S):
        return None
    return "match" if session.options.match else "confirmation"
