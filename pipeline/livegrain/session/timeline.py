"""A session's numbered changes of state, and the spans of time between them."""

from collections.abc import Iterable, Sequence

import msgspec

from livegrain.messages import State

_UNJUDGED = (State.PENDING, State.STALE, State.NO_FACE, State.MULTIPLE_FACES, State.POOR_QUALITY)


class Change(msgspec.Struct, frozen=True, tag="state"):
    sequence: int  # from 1, with no gaps
    at_s: float
    state: State
    authenticated: bool
    reasons: tuple[str, ...]


class Span(msgspec.Struct, frozen=True):
    start_s: float
    end_s: float
    state: State
    authenticated: bool
    reasons: tuple[str, ...]


def spans(changes: Sequence[Change], start_s: float, end_s: float) -> list[Span]:
    """Contiguous spans up to `end_s` or the session's end, in seconds from `start_s`."""
    ends = [change.at_s for change in changes[1:]] + [end_s]
    found = []
    for change, until_s in zip(changes, ends, strict=False):
        begin, end = round(change.at_s - start_s, 3), round(until_s - start_s, 3)
        if end > begin and change.state is not State.ENDED:
            found.append(Span(begin, end, change.state, change.authenticated, change.reasons))
    return found


def coverage(timeline: Sequence[Span]) -> float:
    """The share of the time during which a face was being judged."""
    return _share((span for span in timeline if span.state not in _UNJUDGED), timeline)


def authenticated_share(timeline: Sequence[Span]) -> float:
    return _share((span for span in timeline if span.authenticated), timeline)


def _share(part: Iterable[Span], timeline: Sequence[Span]) -> float:
    if not timeline:
        return 0.0
    return sum(s.end_s - s.start_s for s in part) / (timeline[-1].end_s - timeline[0].start_s)
