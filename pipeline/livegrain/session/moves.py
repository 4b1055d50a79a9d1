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

TURN_DEG = 16.0
UP_DEG = 15.0
NEARER = 1.18  # times the face's size at rest
MOUTH = 0.17
# As shares of a whole move: where it has begun, and where the head has come back from it.
_BEGUN, _RETURNED = 0.45, 0.7


class Made(NamedTuple):
    move: Move
    began_s: float


class MoveReader(Stored, frozen=True):
    rest: Pose
    latest: Pose
    last: Move | None = None  # the move that was made last
    peak: float = 0.0  # how far it has gone
    spent: frozenset[Move] = frozenset()  # they count again only once the head has come back
    leading: Move | None = None  # whole in the latest pose; one pose alone may be a misreading
    unbegun_s: dict[Move, float] = msgspec.field(default_factory=dict)  # for those under way

    @staticmethod
    def at_rest(poses: Sequence[Pose]) -> "MoveReader":
        """A camera beside the screen sees an attentive face at an angle, so moves are relative."""
        columns = zip(*map(msgspec.structs.astuple, poses), strict=True)
        return MoveReader(Pose(*map(statistics.median, columns)), poses[-1])

    def extents(self, pose: Pose) -> dict[Move, float]:
        """How far each move has gone, where 1 is the whole of it."""
        turn = (pose.yaw - self.rest.yaw) / TURN_DEG
        return {
            "left": turn,
            "right": -turn,
            "up": (pose.pitch - self.rest.pitch) / UP_DEG,
            "nearer": math.log(pose.size / self.rest.size, NEARER),
            "mouth": (pose.mouth - self.rest.mouth) / MOUTH,
        }

    def progress(self, move: Move) -> float:
        return 0.0 if move in self.spent else min(max(self.extents(self.latest)[move], 0.0), 1.0)

    def read(self, pose: Pose) -> tuple["MoveReader", Made | None]:
        extents = self.extents(pose)
        unbegun_s = {
            move: self.unbegun_s.get(move, self.latest.at_s)
            for move, extent in extents.items()
            if extent >= _BEGUN
        }
        spent = frozenset(move for move in self.spent if extents[move] >= _RETURNED)
        reader = replace(self, latest=pose, unbegun_s=unbegun_s, spent=spent, leading=None)
        if self.last in spent:
            # A turned or lifted head disturbs every other measure, as does one that still nears.
            if self.last == "nearer" and extents["nearer"] > self.peak + 0.1:
                rest = replace(pose, size=self.rest.size, mouth=self.rest.mouth)
                return replace(reader, rest=rest, peak=extents["nearer"]), None
            if self.last in (*TURNS, "up"):
                return reader, None
        leading = max(extents.keys() - spent, key=extents.__getitem__)
        if extents[leading] < 1:
            return reader, None
        if leading != self.leading:
            return replace(reader, leading=leading), None
        made = replace(reader, last=leading, peak=extents[leading], spent=spent | {leading})
        return made, Made(leading, unbegun_s[leading])
