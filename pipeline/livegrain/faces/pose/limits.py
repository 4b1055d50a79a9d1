"""The tuned limits for proving that a turn is a solid head's. Shifts are in eye widths."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PoseLimits:
    nose_depth: float = 0.40  # how far the nose stands out from the plane of the eyes and mouth
    unproven_deg: float = 6.0  # the most that a turn reads before it has shown depth
    beyond_photos_deg: float = 42.0  # no warped photo reads this high
    forget_s: float = 0.5  # after this long with no frame, a proof of depth no longer holds
    flat_correlation: float = 0.93  # two views of a photo align with 0.95 or more
    found_correlation: float = 0.4  # a lower one is no match
    proof_shift: float = 0.025  # of the nose, once the two views are aligned
    midline_shift: float = 0.02  # of its tip, from the line between its bridge and the mouth
    excess_tilt_deg: float = 16.0  # a photo must be tilted much further than the turn that it fakes
    wide_deg: float = 20.0  # from here, two views may not align at all,
    wide_shift: float = 0.08  # and this much against the eyes is proof too


LIMITS = PoseLimits()
