"""The tuned constants of the observer, and of what its packages share."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ObserverLimits:
    reminder_s: float = 1.0  # between the reports of a problem that goes on
    # Between routine pictures: every fifth burst of half a second, so that the pictures after
    # those are still within 3 s of a swap.
    routine_s: float = 2.3
    profile_turn: float = 0.66  # the nose's offset, in face sides, at which a head is in profile
    changed_levels: int = 16  # a thumbnail's cell that differs by more is not noise or flicker


LIMITS = ObserverLimits()
