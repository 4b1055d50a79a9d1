"""Progress and warnings for long work. Both go to standard error."""

import logging
import sys
from collections.abc import Iterable
from functools import cache
from typing import TypeVar

from tqdm import tqdm

_T = TypeVar("_T")


def bar(
    items: Iterable[_T], total: int, what: str, unit: str, shown: bool, delay_s: float = 0
) -> "tqdm[_T]":
    """In a log file, where lines are not redrawn, it writes every ten seconds."""
    interval_s = 0.2 if sys.stderr.isatty() else 10
    return tqdm(
        items, what, total, unit=unit, disable=not shown, mininterval=interval_s, delay=delay_s
    )


@cache
def warn_once(message: str) -> None:
    """Cross-validation meets the same bad clip in every fold."""
    logging.getLogger("livegrain").warning("livegrain: %s", message)
