"""Request rate limits, for each process.

They follow the credential, not the address, so that a hall of candidates behind one address is not
throttled, and one bad client there does not lock the others out.
"""

import time
from typing import Literal

from limits import RateLimitItemPerMinute, RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from livegrain_workers.api.errors import Refusal

Kind = Literal["backend", "browser", "offer", "refused", "demo"]


class Rates:
    def __init__(self, backend_per_s: int) -> None:
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._limits = {
            "backend": RateLimitItemPerSecond(backend_per_s),
            "browser": RateLimitItemPerMinute(240),  # for each session
            "offer": RateLimitItemPerMinute(40),  # for each session
            "refused": RateLimitItemPerMinute(120),  # wrong credentials, for each address
            "demo": RateLimitItemPerMinute(1200),
        }

    def count(self, kind: Kind, whose: str = "") -> None:
        limit = self._limits[kind]
        if not self._limiter.hit(limit, kind, whose):
            wait_s = self._limiter.get_window_stats(limit, kind, whose).reset_time - time.time()
            raise Refusal(429, "rate_limited", f"more than {limit}", max(wait_s, 1))
