"""Tables, and their places in the card."""

import re
from collections.abc import Iterable, Mapping, Sequence

from livegrain.training.evaluation.intervals import Estimate
from livegrain.training.evaluation.metrics import percent


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def rate(estimate: Estimate, separator: str | None = None) -> str:
    interval = f"{100 * estimate.low:.1f}-{100 * estimate.high:.1f}"
    return percent(estimate.value) + (f"{separator}{interval}" if separator else f" ({interval})")


def filled(card: str, tables: Mapping[str, str]) -> str:
    """Replaces what lies between `<!-- NAME -->` and `<!-- end -->`."""
    for name, text in tables.items():
        place = re.search(rf"<!-- {name} -->\n(.*?)<!-- end -->", card, re.DOTALL)
        if not place:
            raise ValueError(f"the card has no place for the table {name!r}")
        card = f"{card[: place.start(1)]}\n{text}\n\n{card[place.end(1) :]}"
    return card
