"""Who is authenticated on taking the seat of a person who has left an `exam` session.

Every window is given a live vote, so that nothing but the face match can stop a stranger.
"""

import itertools
from pathlib import Path

from msgspec.structs import replace

from benchmarks.faces.corpus import arguments, frames_of, name, report
from livegrain.faces.match.matcher import Matcher, match_embedding
from livegrain.messages import Break, FaceStatus, Problem, State, Wants
from livegrain.session.events import Connect, Flowing
from livegrain.session.policy import PRESETS
from livegrain.session.record import Options, Session
from livegrain.session.rules import step
from livegrain.session.verdict import verdict
from livegrain.session.votes import VoteRule
from livegrain.session.windows import Evidence, WindowScore
from livegrain.video.codec import through_codec
from testbed.watching import watch

AWAY_S = 5


def sit(session, origin, embeddings):
    """The session after each burst, from `origin` on. An embedding is None for a turned head."""
    for index, embedding in enumerate(embeddings):
        stamp = replace(origin, at_s=origin.at_s + (index + 1) / 2)
        windows = (WindowScore(index, stamp.at_s, {"texture": 1.0}),) if index else ()
        session = step(session, Evidence(stamp, index, windows), stamp.at_s).session
        if embedding is not None:
            event = match_embedding(embedding, stamp, session.identity)
            session = step(session, event, stamp.at_s).session
        yield session


def left_by(embeddings):
    """A session whose person was authenticated and then went away, or None if they never were."""
    options = Options(match="first_face", policy=PRESETS["exam"])
    session = step(Session("", "", VoteRule(), 0, 1e9, options), Connect("", VoteRule()), 0).session
    *_, session = session, *sit(session, session.stamp(0), embeddings)
    if not verdict(session, session.heard_s).authenticated:
        return None
    gone = replace(session.stamp(session.heard_s), epoch=1, breaks=1, last_break=Break.FACE_LOST)
    for _ in range(AWAY_S):
        gone = replace(gone, at_s=gone.at_s + 1)
        for event in (Flowing(1, gone.at_s), FaceStatus(gone, Problem.NO_FACE)):
            session = step(session, event, gone.at_s).session
    return session


def main() -> None:
    args = arguments(__doc__, matcher="")
    matcher, faces = Matcher(Path(args.matcher) if args.matcher else None), {}
    for each in args.live + args.more:
        bursts = watch(through_codec(frames_of(each, 5), "vp8"), Wants(portrait=True)).bursts
        faces[each] = [None if b.portrait is None else matcher.embed(b.portrait) for b in bursts]
    sessions = {each: session for each in faces if (session := left_by(faces[each]))}
    same, different = {}, {}
    for first, second in itertools.product(sessions, faces):
        if first is not second and len(faces[second]) >= 4:
            later = sit(
                sessions[first], sessions[first].stamp(sessions[first].heard_s), faces[second]
            )
            group = same if first.subject == second.subject else different
            group[f"{name(first)}+{name(second)}"] = [
                (verdict(each, each.heard_s), each.identity.verified(each.heard_s))
                for each in later
            ]

    def tally(measure, pairs, test):
        report(measure, {case: test(seen) for case, seen in pairs.items()}, True)

    tally(
        "strangers authenticated at 2 s or later",
        different,
        lambda s: any(v.authenticated for v, _ in s[3:]),
    )
    tally("the same person not matched within 1 s", same, lambda s: not s[1][1])
    tally("the same person not authenticated at 2 s", same, lambda s: not s[3][0].authenticated)
    tally(
        "the same person accused",
        same,
        lambda s: any(v.state is State.DIFFERENT_PERSON for v, _ in s),
    )


if __name__ == "__main__":
    main()
