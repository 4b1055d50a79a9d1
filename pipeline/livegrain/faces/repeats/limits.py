"""The tuned constants of the gates for frozen pictures, short loops and footage seen before."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RepeatLimits:
    """Levels are grey levels of a thumbnail's cells."""

    # A frozen picture.
    frozen_s: float = 4.0  # without movement, for a face that has moved before
    never_moved_s: float = 1.7  # ends before the four bursts that `live` takes
    settle_s: float = 0.4  # a face that has just moved need not be checked on every frame
    moved_levels: float = 4.5  # the change that counts as movement
    moved_cells: int = 2  # in this many cells
    most_noise_levels: float = 4.0  # a greater change in most cells is another picture
    least_face_share: float = 1 / 12  # of the frame's longer side, so that it covers a few cells

    # A short loop.
    head_sides: float = 1.4  # the region compared, in face sides
    least_head_share: float = 1 / 4  # of the frame's longer side
    longest_loop_s: float = 10.0  # longer ones are found as footage seen before
    shortest_lag_s: float = 7 / 16  # a shorter loop is found at a multiple of its length
    lag_step_s: float = 1 / 16  # between the lags that are tried
    shoulder_s: float = 10 / 16  # movement is measured this far from the lag and from now
    loop_noise_levels: int = 2  # a difference that the codec alone can make
    loop_passes: float = 1.8  # of the loop are compared, so that it is found in its third pass
    shortest_span_s: float = 1.0  # of footage compared
    longest_span_s: float = 6.0  # of footage compared
    least_usable_share: float = 0.6  # of that span's frames, the rest being gaps
    # The most that a lag may differ: a share of the movement, less some levels.
    plain_repeat: tuple[float, float] = (0.33, 0.9)
    # Someone who blinks or chews in rhythm repeats a faint movement well, but only for a few
    # seconds, so this limit applies only over the longest span.
    faint_repeat: tuple[float, float] = (0.25, 0.03)
    loop_hysteresis: float = 1.3  # both limits widen by this once a loop is found

    # Footage seen before.
    # One fingerprint is kept for each step. It is no whole number of frames, so that a repeat
    # whose frames fall between those of the original still lines up with it every few steps.
    step_s: float = 15 / 32
    history_s: float = 24 * 3600.0  # the longest session
    window_steps: int = 18  # compared at once: the most that finds a repeat within 10 s
    longest_gap_s: float = 2.0  # a longer pause between frames is counted as this long
    band_cells: tuple[float, float] = (0.7, 3.0)  # finer detail is noise, and coarser is lighting
    focus_sides: float = 0.5  # the deviation of the Gaussian weight on the face, in face sides
    least_focus_share: float = 1 / 12  # of the frame's longer side
    half_length_levels: float = 0.5  # the movement whose fingerprint has half the greatest length
    probe_steps: int = 4  # the strongest of this many newest steps picks the candidates
    probe_cosine: float = 0.6  # the least likeness of a candidate at that step
    # Added to a window's squared distance, so that stillness or a lone blink matches nothing.
    distance_floor: float = 1.0
    repeat_distance: float = 0.25  # as a share of the distance between unrelated windows
    # Over hours, a movement of few dimensions, such as a sway, comes round again by chance. So the
    # distance allowed shrinks in proportion once a window's effective rank is below this.
    varied_rank: float = 4.0
    # A match stands this long: over half a window, which is how long a short clip takes to match
    # again after it turns round.
    hold_s: float = 5.0


LIMITS = RepeatLimits()
