"""What a model made of each clip, under the rules of a live session."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from typing import Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from livegrain.models.model import Model
from livegrain.session.timeline import Span
from livegrain.session.votes import MAJORITY_WINDOWS
from livegrain.session.windows import Vote
from livegrain.training.datasets.clips import Clip
from livegrain.training.evaluation.metrics import Scores
from livegrain.training.evaluation.scored_clip import ScoredClip
from livegrain.training.extract.features import ClipFeatures

Unit = Literal["video", "window"]


class Presentation(msgspec.Struct, frozen=True):
    clip: Clip
    fold: str
    threshold: float
    score: float  # as `analyze` gives it; NaN for no decision
    windows: list[Vote]
    timeline: list[Span]
    reason: str
    digest: str = ""  # of the clip's content
    unreadable: bool = False
    # For an attack: the timeline after it takes over from an authenticated live clip, from 0.
    takeover: list[Span] | None = None

    @property
    def decided(self) -> bool:
        return not math.isnan(self.score)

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
        return "no decision" if not self.decided else "accepted" if self.margin >= 0 else "rejected"

    @property
    def judged_from_s(self) -> float | None:
        """When there were first enough windows for a session to have a verdict."""
        if len(self.windows) < MAJORITY_WINDOWS:
            return None
        return self.windows[MAJORITY_WINDOWS - 1].at_s


def judge(clips: Sequence[ClipFeatures], model: Model, fold: str = "") -> list[Presentation]:
    """One presentation for each clip, in order."""
    scored_clips = [ScoredClip.of(features.observations, model) for features in clips]
    found = []
    openings = defaultdict(list)
    for features, scored in zip(clips, scored_clips, strict=True):
        seen = scored.play(model)
        shown = Presentation(
            clip=features.clip,
            fold=fold,
            threshold=model.bundle.info.rule.threshold,
            score=math.nan if seen.score is None else seen.score,
            windows=seen.windows,
            timeline=seen.timeline,
            reason=features.error or seen.reason,
            digest=features.digest,
            unreadable=features.error is not None,
        )
        found.append(shown)
        if features.clip.is_live and (opening := scored.opening(seen.timeline)):
            for site in {None, features.clip.site}:
                openings[site].append(opening)

    turns = {site: cycle(some) for site, some in openings.items()}
    for at, (scored, shown) in enumerate(zip(scored_clips, found, strict=True)):
        if turns and not shown.clip.is_live and shown.judged_from_s is not None:
            opening = next(turns.get(shown.clip.site, turns[None]))
            found[at] = replace(shown, takeover=opening.taken_over_by(scored, model))
    return found


def without_overlap(presentation: Presentation) -> Presentation:
    """Keeps windows that share no frame, as the C&T-LSTM paper does."""
    kept: list[Vote] = []
    for window in presentation.windows:
        if not kept or window.index != kept[-1].index + 1:
            kept.append(window)
    return replace(presentation, windows=kept)
