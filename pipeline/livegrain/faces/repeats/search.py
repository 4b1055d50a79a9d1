"""The search for a window of fingerprints among all the earlier ones."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from livegrain.features.jit import compile_for, kernel

VALUES = 32
Fingerprints = NDArray[np.int8]  # (steps, VALUES), oldest first


@kernel
def _dot(a: Fingerprints, row_a: int, b: Fingerprints, row_b: int) -> int:
    total = np.int32(0)
    for at in range(a.shape[1]):
        total = np.int32(total + np.int16(a[row_a, at]) * np.int16(b[row_b, at]))
    return int(total)


@kernel
def nearest_run(
    past: Fingerprints, window: Fingerprints, probe_steps: int, probe_cosine: float, floor: float
) -> float:
    """The least squared distance from `window` to a run of `past`, forwards or backwards.

    It is a share of twice the window's variance. A steady drift has none, and so matches nothing.
    Only runs that are alike at one recent step are compared in full; its sign gives the direction.
    """
    steps = len(window)
    energies = np.array([_dot(window, step, window, step) for step in range(steps)])
    energy, sums = energies.sum(), window.astype(np.int64).sum(axis=0)
    unrelated = 2 * (energy - (sums * sums).sum() / steps)
    probe = steps - probe_steps + int(np.argmax(energies[-probe_steps:]))
    mine, least = window[probe].astype(np.int16), np.float32(probe_cosine**2 * energies[probe])
    nearest = np.inf
    for at in range(len(past)):
        # This loop is the whole cost of a long session. It compiles to vector instructions only
        # when written out, in 32 bits, and with a length that is not a constant.
        likeness = length = np.int32(0)
        for value in range(past.shape[1]):
            theirs = np.int32(past[at, value])
            likeness = np.int32(likeness + theirs * mine[value])
            length = np.int32(length + theirs * theirs)
        if np.float32(likeness) ** 2 <= least * np.float32(length):
            continue
        direction = 1 if likeness > 0 else -1
        first = at - direction * probe
        last = first + direction * (steps - 1)
        # Forwards, the run must end before the window starts. Backwards it may be the window
        # itself, which is how a short clip looks as it turns round.
        if first < 0 or last < 0 or first >= len(past) or last >= len(past) - steps * direction:
            continue
        total = floor + energy
        for step in range(steps):
            row = first + direction * step
            total += _dot(past, row, past, row) - 2 * direction * _dot(past, row, window, step)
        nearest = min(nearest, total / unrelated)
    return nearest


_rows = types.int8[:, ::1]
compile_for(nearest_run, _rows, _rows, types.int64, types.float64, types.float64)
