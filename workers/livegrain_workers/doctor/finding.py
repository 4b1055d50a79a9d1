"""One line of the doctor's report."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    grade: Literal["ok", "warn", "FAIL"]  # only FAIL means that the server would not work
    text: str
