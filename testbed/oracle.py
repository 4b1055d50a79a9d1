"""Says whether a session could rightly have been live, from what the test did and nothing else.

The test knows when each video packet left, whose face it showed, and when every worker of a stage
was stopped or cut off. Evidence is a packet that then passed each stage in turn. No time, vote or
state that the server reports is used.
"""

import bisect
import contextlib
import math
import time
from dataclasses import dataclass

STAGES = ("ingest", "lbp", "inference")
# The promise, and not the product's constant, so that changing that one fails the tests.
MAX_AGE_S = 3.0
CLOCK_ERROR_S = 0.02  # workers follow Redis's clock to within a quick round trip


@dataclass(frozen=True)
class Reading:
    """One answer. It was decided at some moment between the two times."""

    visitor: object
    asked_s: float
    answered_s: float
    claimed: bool  # the server said `live` or `authenticated`


class Oracle:
    def __init__(self):
        self.readings = []
        self.impostors = set()
        self._outages = {stage: [] for stage in STAGES}

    @contextlib.contextmanager
    def outage(self, *stages):
        """Enter once the stages are certainly down, and leave before they may be up."""
        span = [time.monotonic(), math.inf]
        for stage in stages:
            self._outages[stage].append(span)
        try:
            yield
        finally:
            span[1] = time.monotonic()

    def objection(self, reading):
        """Why a claim at this reading would be false, or None if it could be true."""
        if reading.visitor in self.impostors:
            return "another session's frames"
        sent_s = reading.visitor.sent_s
        first = bisect.bisect_left(sent_s, reading.asked_s - MAX_AGE_S - CLOCK_ERROR_S)
        earliest_s = sent_s[first] if first < len(sent_s) else math.inf
        for stage in STAGES:
            for start_s, end_s in self._outages[stage]:
                if start_s <= earliest_s < end_s:
                    earliest_s = end_s
        return "old evidence" if earliest_s > reading.answered_s else None

    def false_claims(self, since=0):
        claims = (reading for reading in self.readings[since:] if reading.claimed)
        return [(why, reading) for reading in claims if (why := self.objection(reading))]

    def chances(self, since=0):
        """The readings of a genuine face at which a claim would have been caught as too old."""
        return [each for each in self.readings[since:] if self.objection(each) == "old evidence"]
