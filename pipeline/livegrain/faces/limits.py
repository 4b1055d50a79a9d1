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

    # A change of source is one step of the picture that is far larger than those around it.
    least_levels: float = 3.0  # a smaller step is no cut, however still the picture was
    sudden_ratio: float = 2.5  # times the largest of the steps around it
    steps_around: int = 3  # on each side; a slow camera repeats frames, and those steps are nil
    settled_s: float = 3.5  # a face that has just come into view often breaks once more
    longest_steps: float = 3.0  # a pause in the video excuses this many frames' motion at most


LIMITS = ObserverLimits()
