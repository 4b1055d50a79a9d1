"""A frame's time in its stream, from the sender's timestamps as far as they are plausible."""

RTP_HZ = 90_000
SLACK_S = 0.5
_LEAST_STEP_S = 0.001


class StreamClock:
    """Keeps the sender's spacing, which has no network jitter, within `SLACK_S` of arrival.

    So a sender can neither stretch a moment of video into a window nor hide a long gap.
    """

    def __init__(self) -> None:
        self._origin_s: float | None = None
        self._timestamp = 0
        self._time_s = 0.0

    def time_s(self, timestamp: int, arrived_s: float) -> float:
        if self._origin_s is None:
            self._origin_s = arrived_s
        else:
            ticks = (timestamp - self._timestamp + 2**31) % 2**32 - 2**31
            elapsed_s = arrived_s - self._origin_s
            claimed_s = self._time_s + ticks / RTP_HZ
            plausible_s = min(max(claimed_s, elapsed_s - SLACK_S), elapsed_s + SLACK_S)
            self._time_s = max(plausible_s, self._time_s + _LEAST_STEP_S)
        self._timestamp = timestamp
        return self._time_s
