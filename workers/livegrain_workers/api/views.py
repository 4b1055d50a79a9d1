"""All that a browser is told of its session: states, hints and prompts, and never a score."""

from typing import Literal

import msgspec
from pydantic import BaseModel

from livegrain.api.schemas import result_of
from livegrain.messages import Problem, State
from livegrain.session.challenge import Action
from livegrain.session.record import Mode, Result, Session
from livegrain.session.verdict import verdict
from livegrain.session.votes import VOTING_WINDOWS

_DEMO_VOTES = 40


class PromptView(BaseModel):
    action: Action
    step: int
    steps: int
    remaining_s: float


class ChallengeView(BaseModel):
    status: Literal["running", "passed", "failed"]
    prompt: PromptView | None


class VoteView(BaseModel):
    index: int
    live: bool


class BrowserView(BaseModel):
    session: str
    mode: Mode
    state: State
    authenticated: bool
    hint: Problem | None
    progress: float
    result: Result | None
    challenge: ChallengeView | None
    votes: list[VoteView]  # demo sessions only: single votes would help an attacker to adjust

    @staticmethod
    def of(session: Session, now_s: float) -> "BrowserView":
        seen, options = verdict(session, now_s), session.options
        needed = VOTING_WINDOWS if options.mode == "check" else VOTING_WINDOWS // 2 + 1
        challenge = None
        if session.challenge:
            prompt = session.challenge.prompt(now_s)
            challenge = ChallengeView(
                status=session.challenge.status,
                prompt=PromptView(**msgspec.structs.asdict(prompt)) if prompt else None,
            )
        votes = session.history[-_DEMO_VOTES:] if options.demo else ()
        return BrowserView(
            session=session.id,
            mode=options.mode,
            state=seen.state,
            authenticated=seen.authenticated,
            hint=seen.hint,
            progress=min(1.0, len(session.ledger.recent) / needed),
            result=result_of(session, seen.state),
            challenge=challenge,
            votes=[VoteView(index=vote.index, live=vote.live) for vote in votes],
        )
