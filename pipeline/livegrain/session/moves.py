"""Reads a head's path as a series of moves, without knowing what was asked for.

That blindness is what bounds a recording's odds: it gives one series, whatever the prompts are.
"""

import math
import statistics
from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from livegrain.messages import Pose, Stored

Move = Literal["left", "right", "up", "nearer", "mouth"]  # the person's own left and right
TURNS: tuple[Move, ...] = ("left", "right")

TURN_DEG = 14.0
UP_DEG = 13.0
NEARER = 1.15  # times the face's size at rest
MOUTH = 0.15
# As shares of a whole move: where it has begun, and where the head has come back from it.
_BEGUN, _RETURNED = 0.45, 0.9
_STILL, _STILL_NEARING = 0.2, 0.1


class Made(NamedTuple):
    move: Move
    began_s: float


class MoveReader(Stored, frozen=True):
    rest: Pose
    latest: Pose
    made: tuple[Move, ...] = ()  # each counts once, so one that wavers or recurs is forgiven
    nearest: Pose | None = None  # once the person has come nearer
    returning: bool = False  # from a turn or a lift, which disturbs every other measure
    unbegun_s: dict[Move, float] = msgspec.field(default_factory=dict)  # for those under way

    @staticmethod
    def at_rest(poses: Sequence[Pose]) -> "MoveReader":
        """A camera beside the screen sees an attentive face at an angle, so moves are relative."""
        columns = zip(*map(msgspec.structs.astuple, poses), strict=True)
        return MoveReader(Pose(*map(statistics.median, columns)), poses[-1])

    def extents(self, pose: Pose) -> dict[Move, float]:
        """How far each move has gone, where 1 is the whole of it."""
        rest, nearer = self.rest, self._nearer(pose)
        yaw, pitch = pose.yaw - rest.yaw, pose.pitch - rest.pitch
        if self.nearest:
            # Leaning in changes the angle at which the camera sees the head.
            share = min(max(nearer / self._nearer(self.nearest), 0.0), 1.0)
            yaw -= share * (self.nearest.yaw - rest.yaw)
            pitch -= share * (self.nearest.pitch - rest.pitch)
        return {
            "left": yaw / TURN_DEG,
            "right": -yaw / TURN_DEG,
            "up": pitch / UP_DEG,
            "nearer": nearer,
            "mouth": (pose.mouth - rest.mouth) / MOUTH,
        }

    def is_still(self, poses: Sequence[Pose]) -> bool:
        """The lips may move, since people read prompts aloud."""
        return all(
            abs(extent) < _STILL
            for pose in poses
            for move, extent in self.extents(pose).items()
            if move != "mouth"
        )

    def progress(self, move: Move) -> float:
        return 0.0 if self.returning else min(max(self.extents(self.latest)[move], 0.0), 1.0)

    def read(self, pose: Pose) -> tuple["MoveReader", Made | None]:
        extents = self.extents(pose)
        unbegun_s = {
            move: self.unbegun_s.get(move, self.latest.at_s)
            for move, extent in extents.items()
            if extent >= _BEGUN
        }
        last = self.made[-1] if self.made else None
        returning = self.returning and last is not None and extents[last] >= _RETURNED
        reader = replace(self, latest=pose, unbegun_s=unbegun_s, returning=returning)
        if returning:
            return reader, None
        nearing = self.nearest and extents["nearer"] > self._nearer(self.nearest) + _STILL_NEARING
        if last == "nearer" and nearing:
            return replace(reader, nearest=pose), None
        leading = max((move for move in extents if move not in self.made), key=extents.__getitem__)
        # It must have been under way in the pose before, since one alone may be a misreading.
        if extents[leading] < 1 or leading not in self.unbegun_s:
            return reader, None
        reader = replace(
            reader,
            made=(*self.made, leading),
            nearest=pose if leading == "nearer" else self.nearest,
            returning=leading in (*TURNS, "up"),
        )
        return reader, Made(leading, unbegun_s[leading])

    def _nearer(self, pose: Pose) -> float:
        return math.log(pose.size / self.rest.size, NEARER)
