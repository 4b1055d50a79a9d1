"""Whether the face in this frame is the one that has been followed. It needs no template.

After anything abrupt, frames are held back. They have a short time to look like the frames that
were followed before, and otherwise that is a break.
"""

from livegrain.faces.box import Box
from livegrain.faces.continuity.appearance import Appearance
from livegrain.faces.continuity.cuts import GAP_S, CutDetector
from livegrain.faces.continuity.limits import LIMITS
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.tracker import Track
from livegrain.messages import Break

MAX_UNSEEN_S = LIMITS.unseen_s


class _Subject:
    """The face as it was last followed."""

    def __init__(self, seen: Thumbnail, box: Box, appearance: Appearance) -> None:
        self.cuts = CutDetector(appearance)
        self.seen, self._box = seen, box
        self._reached = seen, box  # its last plausible place, in held frames too
        self.held_since: Thumbnail | None = None

    def follow(self, seen: Thumbnail, box: Box, appearance: Appearance) -> None:
        self.seen, self._box, self._reached, self.held_since = seen, box, (seen, box), None
        self.cuts.follow(appearance)

    def reaches(self, now: Thumbnail, box: Box) -> bool:
        """From either place, since the box can slip off a fast face for a frame."""
        if _jumped(self.seen, self._box, now, box) and _jumped(*self._reached, now, box):
            return False
        self._reached = now, box
        return True


def _jumped(then: Thumbnail, was: Box, now: Thumbnail, box: Box) -> bool:
    """Further, or more changed in size, than a head gets in that time."""
    if not now.same_shape(then):
        return False
    was = was.zoomed(now.frame.width / then.frame.width)
    further = min(LIMITS.speed_sides_per_s * now.seconds_since(then), LIMITS.further_sides)
    growth = max(box.side / was.side, was.side / box.side)
    return was.distance(box) > LIMITS.reach_sides + further or growth > LIMITS.growth


class Continuity:
    """After `check`, `followed` is the frame's appearance if its face may be judged.

    `unusual` says that it was followed across a step that came near to being a cut.
    """

    def __init__(self) -> None:
        self.followed: Appearance | None = None
        self.unusual = False
        self._subject: _Subject | None = None
        self._previous: Thumbnail | None = None
        self._overlapped = False

    def check(
        self, now: Thumbnail, track: Track | None, judged: bool, asked_to_move: bool = False
    ) -> Break | None:
        """`judged` says that a burst has been sent since the last break.

        Until then there is no evidence that another face could inherit, so a camera that is still
        finding its exposure, or a person who is still sitting down, is simply followed.
        """
        step_s = now.seconds_since(self._previous or now)
        flowing = self.followed is not None and step_s <= GAP_S
        smooth = LIMITS.asked_likeness if asked_to_move else LIMITS.smooth_likeness
        appearance = Appearance.of(now, track.box) if track else None
        self.followed, self.unusual, self._previous, reason = None, False, now, None
        if subject := self._subject:
            if step_s > MAX_UNSEEN_S:
                reason = Break.VIDEO_GAP
            elif not (track and appearance):
                subject.held_since = None
                reason = Break.FACE_LOST if now.seconds_since(subject.seen) > MAX_UNSEEN_S else None
            elif self._crossed(track):
                reason = Break.FACE_CROSSED
            elif not judged or (flowing and track.likeness >= smooth):
                self._follow(subject, now, track.box, appearance)
            else:
                reason = self._hold(subject, now, track, appearance)
        if reason or not subject:
            self._subject = _Subject(now, track.box, appearance) if track and appearance else None
            self.followed = appearance
        return reason

    def _follow(self, subject: _Subject, now: Thumbnail, box: Box, appearance: Appearance) -> None:
        subject.follow(now, box, appearance)
        self.followed = appearance

    def _hold(
        self, subject: _Subject, now: Thumbnail, track: Track, appearance: Appearance
    ) -> Break | None:
        subject.held_since = subject.held_since or now
        jumped = not subject.reaches(now, track.box)
        if now.seconds_since(subject.seen) <= MAX_UNSEEN_S:
            if not jumped and subject.cuts.resembles(appearance, track.likeness):
                self.unusual = subject.cuts.unusual
                self._follow(subject, now, track.box, appearance)
                return None
            if now.seconds_since(subject.held_since) < LIMITS.hold_s:
                return None
        return Break.FACE_JUMPED if jumped else Break.PICTURE_CUT

    def _crossed(self, track: Track) -> bool:
        """True as another face first overlaps this one: the two could now change places."""
        box, was = track.box, self._overlapped
        reach = LIMITS.parted_sides if was else LIMITS.overlap_sides
        self._overlapped = any(
            box.distance(other) < reach * (1 + other.side / box.side) for other in track.other_faces
        )
        return self._overlapped and not was
