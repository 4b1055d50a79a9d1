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

from livegrain.models.model import Model
from livegrain.session.timeline import Span
from livegrain.session.votes import VOTING_WINDOWS
from livegrain.session.windows import Vote
from livegrain.training.datasets.clips import Clip
from livegrain.training.evaluation.metrics import Scores
from livegrain.training.evaluation.scored_clip import ScoredClip
from livegrain.training.extract.features import ClipFeatures

Unit = Literal["video", "window"]
MAJORITY_WINDOWS = VOTING_WINDOWS // 2 + 1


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


def judge(tracks: Sequence[ClipFeatures], model: Model, fold: str = "") -> list[Presentation]:
    """One presentation for each track, in order."""
    info = model.bundle.info
    takes = [ScoredClip.of(track.observations, model) for track in tracks]
    found = []
    openings = defaultdict(list)
    for track, take in zip(tracks, takes, strict=True):
        seen = take.play(model)
        reason = track.error or seen.reason
        shown = Presentation(
            track.clip, fold, info.rule.threshold, seen.windows, seen.timeline, reason
        )
        found.append(replace(shown, digest=track.digest, unreadable=track.error is not None))
        if track.clip.is_live and (opening := take.opening(seen.timeline)):
            for site in {None, track.clip.site}:
                openings[site].append(opening)

    turns = {site: cycle(clips) for site, clips in openings.items()}
    for at, (take, shown) in enumerate(zip(takes, found, strict=True)):
        if turns and not shown.clip.is_live and shown.judged_from_s is not None:
            opening = next(turns.get(shown.clip.site, turns[None]))
            found[at] = replace(shown, takeover=opening.taken_over_by(take, model))
    return found


def without_overlap(presentation: Presentation) -> Presentation:
    """Keeps windows that share no frame, as the C&T-LSTM paper does."""
    kept: list[Vote] = []
    for window in presentation.windows:
        if not kept or window.index != kept[-1].index + 1:
            kept.append(window)
    return replace(presentation, windows=kept)
