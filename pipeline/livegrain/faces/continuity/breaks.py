"""Whether the face in this frame is the one that has been followed. It needs no template.

The last frame in which the face was surely followed is the anchor. After anything abrupt, the
picture has a short time to look like the anchor again, and otherwise that is a break.
"""

from collections import deque
from typing import NamedTuple

from livegrain.faces.box import Box
from livegrain.faces.continuity.appearance import appearance_distance
from livegrain.faces.continuity.cuts import SMOOTH_LIKENESS, CutDetector
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.tracker import Track
from livegrain.messages import Break

MAX_UNSEEN_S = 1.5
_EARLIER_S = 0.45

# Limits on looks_distance: where the video flowed on, and where part of it is missing.
_FLOWING_DISTANCE, _CUT_DISTANCE = 10.0, 4.0
_CALM_LEVELS = 10.0
# Someone plainly else, who stays in view, is not given all of that time.
_UNMISTAKABLE_DISTANCE, _UNMISTAKABLE_S = 18.0, 0.3


class _Anchor(NamedTuple):
    seen: Thumbnail
    box: Box


class Continuity:
    """After `check`, `followed` says if the frame's face may be judged, and `cut` if after one."""

    def __init__(self) -> None:
        self.followed = False
        self.cut = False
        self._cuts = CutDetector()
        self._anchor: _Anchor | None = None
        # The box can follow a passing hand for a few frames, and take the anchor with it.
        self._earlier: deque[_Anchor] = deque(maxlen=2)
        self._previous: tuple[Thumbnail, Track | None] | None = None
        self._unlike_since: Thumbnail | None = None
        self._overlapped = False

    def check(self, now: Thumbnail, track: Track | None) -> Break | None:
        reason = None
        if self._anchor and self._previous:
            reason = self._break(self._anchor, *self._previous, now, track)
        if reason or not self._anchor:
            self._anchor, self.followed = None, track is not None
            self._earlier.clear()
        self.cut = self._cuts.cut
        if track and self.followed:
            self._anchor, self._unlike_since = _Anchor(now, track.box), None
            self._cuts.clear()
            if not self._earlier or now.seconds_since(self._earlier[-1].seen) >= _EARLIER_S:
                self._earlier.append(self._anchor)
        self._previous = (now, track)
        return reason

    def _break(
        self,
        anchor: _Anchor,
        previous: Thumbnail,
        previous_track: Track | None,
        now: Thumbnail,
        track: Track | None,
    ) -> Break | None:
        if now.seconds_since(previous) > MAX_UNSEEN_S:
            return Break.VIDEO_GAP
        likeness = track.likeness if track and previous_track else None
        jolted = self._cuts.step(previous, now, anchor.box, likeness)
        self.followed = jolted or (self.followed and (likeness or 0) >= SMOOTH_LIKENESS)
        if track and self._crossed(track):
            return Break.FACE_CROSSED
        if self.followed:
            return None
        away_s = now.seconds_since(anchor.seen)
        if not track:
            self._unlike_since = None
            return Break.FACE_LOST if away_s > MAX_UNSEEN_S else None
        if away_s <= MAX_UNSEEN_S:
            unlike = True
            for known in (anchor, *self._earlier):
                distance = appearance_distance(known.seen.frame, known.box, now.frame, track.box)
                limit = _cut_limit(known.seen, now) if self._cuts.cut else _FLOWING_DISTANCE
                if distance <= limit and not _jumped(known, now, track.box, away_s):
                    self.followed = True
                    return None
                unlike &= distance > _UNMISTAKABLE_DISTANCE
            self._unlike_since = (self._unlike_since or now) if unlike else None
            if now.seconds_since(self._unlike_since or now) < _UNMISTAKABLE_S:
                return None
        jumped = _jumped(anchor, now, track.box, away_s)
        return Break.FACE_JUMPED if jumped and not self._cuts.cut else Break.PICTURE_CUT

    def _crossed(self, track: Track) -> bool:
        """True as another face first overlaps this one: the two could now change places."""
        box, was = track.box, self._overlapped
        self._overlapped = any(
            box.distance(other_face) < (0.8 if was else 0.55) * (1 + other_face.side / box.side)
            for other_face in track.other_faces
        )
        return self._overlapped and not was


def _cut_limit(before: Thumbnail, now: Thumbnail) -> float:
    """The more of the picture has changed, the more alike the person must look."""
    return _CUT_DISTANCE / max(1.0, now.difference(before) / _CALM_LEVELS)


def _jumped(anchor: _Anchor, now: Thumbnail, box: Box, away_s: float) -> bool:
    """Further, or more changed in size, than a head gets in that time."""
    if not now.same_shape(anchor.seen):
        return False
    was = anchor.box.zoomed(now.frame.width / anchor.seen.frame.width)
    growth = max(box.side / was.side, was.side / box.side)
    return was.distance(box) > 1 + min(2 * away_s, 0.6) or growth > 2
