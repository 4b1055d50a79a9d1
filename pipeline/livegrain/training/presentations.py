"""What a model made of each clip, under the rules of a live session."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from typing import Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from livegrain.messages import Burst, Observation
from livegrain.models.model import Model
from livegrain.playback import Analysis, Replay
from livegrain.scoring import score_bursts
from livegrain.timeline import Span
from livegrain.training.clips import Clip
from livegrain.training.metrics import Scores
from livegrain.training.tracks import Track
from livegrain.voting import VOTING_WINDOWS
from livegrain.windows import Vote

Unit = Literal["video", "window"]
MAJORITY_WINDOWS = VOTING_WINDOWS // 2 + 1
SPLICE_PART_S = 10.0  # the most that a splice takes of either clip


class Presentation(msgspec.Struct, frozen=True):
    clip: Clip
    fold: str
    threshold: float
    windows: list[Vote]
    timeline: list[Span]
    reason: str
    digest: str = ""  # of the clip's content
    unreadable: bool = False
    # For an attack: the timeline after it takes over from an authenticated live clip, from 0.
    takeover: list[Span] | None = None

    @property
    def score(self) -> float:
        """The lower median: it reaches a threshold exactly when most windows do. A tie denies."""
        return statistics.median_low(w.score for w in self.windows) if self.windows else math.nan

    def scores(self, unit: Unit) -> Scores:
        """A clip with no window counts as one with no decision, per window too."""
        windows = [window.score for window in self.windows] if unit == "window" else []
        return np.array(windows or [self.score])

    @property
    def margin(self) -> float:
        """Comparable between folds, whose thresholds differ."""
        return self.score - self.threshold

    @property
    def decision(self) -> Literal["accepted", "rejected", "no decision"]:
        return "no decision" if not self.windows else "accepted" if self.margin >= 0 else "rejected"

    @property
    def judged_from_s(self) -> float | None:
        """When there were first enough windows for a session to have a verdict."""
        if len(self.windows) < MAJORITY_WINDOWS:
            return None
        return self.windows[MAJORITY_WINDOWS - 1].at_s


def judge(tracks: Sequence[Track], model: Model, fold: str = "") -> list[Presentation]:
    """One presentation for each track, in order."""
    threshold = model.bundle.info.rule.threshold
    found = []
    for track in tracks:
        seen = _play(track.observations, model)
        reason = track.error or seen.reason
        shown = Presentation(track.clip, fold, threshold, seen.windows, seen.timeline, reason)
        found.append(replace(shown, digest=track.digest, unreadable=track.error is not None))

    openings = defaultdict(list)
    for track, shown in zip(tracks, found, strict=True):
        if track.clip.is_live and (opening := _opening(track.observations, shown.timeline)):
            for site in {None, track.clip.site}:
                openings[site].append(opening)
    turns = {site: cycle(clips) for site, clips in openings.items()}
    for at, (track, shown) in enumerate(zip(tracks, found, strict=True)):
        if turns and not track.clip.is_live and shown.judged_from_s is not None:
            opening = next(turns.get(track.clip.site, turns[None]))
            found[at] = replace(shown, takeover=_takeover(opening, track.observations, model))
    return found


def without_overlap(presentation: Presentation) -> Presentation:
    """Keeps windows that share no frame, as the C&T-LSTM paper does."""
    kept: list[Vote] = []
    for window in presentation.windows:
        if not kept or window.index != kept[-1].index + 1:
            kept.append(window)
    return replace(presentation, windows=kept)


def _play(observations: Sequence[Observation], model: Model) -> Analysis:
    bursts = [seen for seen in observations if isinstance(seen, Burst)]
    evidence = iter(score_bursts(model, bursts, {}))
    replay = Replay(model.bundle.info.rule)
    for seen in observations:
        replay.apply(next(evidence) if isinstance(seen, Burst) else seen)
    return replay.result()


def _opening(observations: Sequence[Observation], timeline: list[Span]) -> list[Observation]:
    """The start of a live clip, up to a burst at which the person is authenticated."""
    for at in reversed(range(len(observations))):
        at_s = observations[at].stamp.at_s
        if (
            isinstance(observations[at], Burst)
            and at_s <= SPLICE_PART_S
            and any(s.authenticated and s.start_s < at_s < s.end_s - 0.01 for s in timeline)
        ):
            return list(observations[: at + 1])
    return []


def _takeover(
    opening: list[Observation], attack: Sequence[Observation], model: Model
) -> list[Span]:
    """The hardest case: the swap leaves no break, so only the scores can give it away."""
    last = opening[-1]
    assert isinstance(last, Burst)
    first_index = next(seen.index for seen in attack if isinstance(seen, Burst))
    cut, shift = last.stamp, last.index + 1 - first_index
    joined = list(opening)
    for seen in attack:
        if seen.stamp.at_s > SPLICE_PART_S:
            break
        stamp = replace(
            seen.stamp,
            at_s=cut.at_s + seen.stamp.at_s,
            epoch=cut.epoch + seen.stamp.epoch,
            breaks=cut.breaks + seen.stamp.breaks,
        )
        if isinstance(seen, Burst):
            context_index = None if seen.context_index is None else seen.context_index + shift
            seen = replace(seen, index=seen.index + shift, context_index=context_index)
        joined.append(replace(seen, stamp=stamp))
    return [
        replace(span, start_s=max(span.start_s - cut.at_s, 0), end_s=span.end_s - cut.at_s)
        for span in _play(joined, model).timeline
        if span.end_s > cut.at_s
    ]
