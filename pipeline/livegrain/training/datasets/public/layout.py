"""How one public dataset names its files, and which protocols it has."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from livegrain.errors import InputError
from livegrain.training.datasets.clips import Clip

VIDEO = r"\.(?:mov|mp4|avi|m4v|mkv)$"
Names = Sequence[re.Match[str]]


class Layout(NamedTuple):
    name: str
    pattern: re.Pattern[str]  # searched for in each file's whole path
    # The first takes the whole dataset. `3.2` is the second fold of protocol 3.
    protocols: Sequence[str]
    expected_clips: range
    read: Callable[[Names, str], Iterable[Clip]]  # the clips of one protocol, with their splits

    def folds(self, protocol: str | None) -> list[str]:
        """The protocol itself, or each of its folds."""
        if protocol is None:
            return [self.protocols[0]]
        wanted = re.sub(r"^(protocol|p)[\s_-]*(?=\d)", "", protocol.strip().casefold())
        found = [name for name in self.protocols if wanted in (name, name.partition(".")[0])]
        if not found:
            choices = ", ".join(self.protocols)
            raise InputError(f"{self.name} has no protocol {protocol!r}; it has {choices}")
        return found


def exactly(count: int) -> range:
    return range(count, count + 1)


def numbered(protocol: str, folds: int) -> list[str]:
    return [f"{protocol}.{fold}" for fold in range(1, folds + 1)]
