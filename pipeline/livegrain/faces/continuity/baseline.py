"""The session as its own baseline: one camera's histograms are steady, though two cameras' differ.

It detects change, not attack. It says when the picture scorers and the matcher must look again.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from livegrain.faces.continuity.appearance import texture_distance
from livegrain.faces.continuity.limits import LIMITS
from livegrain.messages import Floats
from livegrain.session.votes import MAJORITY_WINDOWS


class Baseline:
    """For one epoch. Its members are the first windows and those that departed from them.

    All of those were scored in full. A window that merely resembles a member never joins, so a slow
    dissolve cannot drag the baseline along: it departs as soon as it has gone far enough.
    """

    def __init__(self) -> None:
        self._members: deque[Floats] = deque(maxlen=LIMITS.members)
        self._doubted: deque[Floats] = deque(maxlen=MAJORITY_WINDOWS)
        self._windows = 0

    def departs(self, textures: Sequence[Floats], doubt: bool) -> bool:
        """Call once for each burst that ends a window, with the `texture_at` of its frames."""
        texture = np.sqrt(np.square(textures).mean(axis=0))
        if doubt:
            self._doubted.append(texture)
        else:
            if len(self._doubted) == MAJORITY_WINDOWS:
                # The verdict may have changed, and only these windows stand behind the new one.
                self._members = deque(self._doubted, LIMITS.members)
            self._doubted.clear()
        self._windows += 1
        first = self._windows <= MAJORITY_WINDOWS
        departed = not first and all(
            texture_distance(texture, member) > LIMITS.departure_distance
            for member in reversed(self._members)
        )
        if first or departed:
            self._members.append(texture)
        return departed
