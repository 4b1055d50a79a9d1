"""The tuned constants of continuity and of the session's baseline."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ContinuityLimits:
    """Texture distances are squared Hellinger distances between LBP histograms, from 0 to 2."""

    # What is compared.
    region_sides: float = 2.4  # the head and shoulders, in face sides
    region_drop_sides: float = 0.2  # how far its centre lies below the face's
    blocks: int = 5  # along each side of it, each with its own histogram
    block_px: int = 12
    darkest_levels: float = 10.0  # a darker picture is not brightened further, which would be noise
    # The share of texture, the whole picture, brightness and colour in a distance, and what
    # noise alone may give for each. The last three are shares of the mean brightness.
    weights: tuple[float, ...] = (0.28, 0.37, 0.21, 0.14)
    noise: tuple[float, ...] = (0.13, 0.008, 0.004, 0.004)

    # Telling a cut from motion.
    gap_s: float = 0.45  # longer than one dropped frame of a 5 fps camera
    smooth_likeness: float = 0.9  # two people's faces are never this alike
    asked_likeness: float = 0.65  # the same, while a challenge asks for quick moves from rest
    motion_s: float = 0.8  # the frames of this long show how much the picture was moving
    kept_motion: float = 0.5  # the share of it that is taken to go on, until it can be measured
    # A step this many times the motion on either side of it is a cut. The limit rises from the
    # first ratio to the second as the face's own likeness across the step rises.
    cut_ratios: tuple[float, float] = (2.1, 2.7)
    cut_likenesses: tuple[float, float] = (0.55, 0.82)
    cut_distance: float = 0.45  # a step this large is a cut, whatever the motion
    onward_ratio: float = 1.4  # a step within this many times the next one began a movement,
    onward_likeness: float = 0.5  # if the face stayed this alike
    unusual_ratio: float = 1.8  # times the motion before: no cut, but worth a match and a score
    hold_s: float = 0.95  # for a face to look as before, so that a break comes within 1.5 s

    # Breaks.
    unseen_s: float = 1.5  # the longest that a face may be out of sight
    reach_sides: float = 1.0  # how far a head gets from one frame to the next
    speed_sides_per_s: float = 2.0  # and how much further while it is unseen,
    further_sides: float = 0.6  # up to this
    growth: float = 2.0  # the most that a face's size changes meanwhile
    overlap_sides: float = 0.55  # two faces overlap within this share of their summed sides
    parted_sides: float = 0.8  # and have parted again beyond this

    # The baseline.
    departure_distance: float = 0.28  # a burst further than this from every member has changed
    members: int = 32  # the most recent that are kept


LIMITS = ContinuityLimits()
