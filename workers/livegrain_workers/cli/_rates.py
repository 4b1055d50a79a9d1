"""How the commands read and print error rates."""

import argparse
import math
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from livegrain.training.evaluation.metrics import Rates


def finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise argparse.ArgumentTypeError(f"{text} is not a finite number")
    return value


def print_json(rates: "Rates", **more: object) -> None:
    """One line. A rate with nothing to count is null."""
    print(msgspec.json.encode(more | msgspec.structs.asdict(rates)).decode())


def print_rates(rates: "Rates", *, eer: float, auc: float) -> None:
    from livegrain.training.evaluation.metrics import percent

    counts = rates.counts
    live = counts["live"]
    rows = [("BPCER", percent(rates.bpcer, 2), f"{live.rejected:,} of {live.decided:,} rejected")]
    for kind, apcer in rates.apcer_by_kind.items():
        worst = ", the worst kind" if kind == rates.worst_kind and len(counts) > 2 else ""
        accepted = f"{counts[kind].accepted:,} of {counts[kind].decided:,} accepted{worst}"
        rows.append((f"APCER {kind}", percent(apcer, 2), accepted))
    rows += [
        ("APCER, all attacks", percent(rates.apcer_pooled, 2), ""),
        ("ACER", percent(rates.acer, 2), "with the worst kind"),
        ("HTER", percent(rates.hter, 2), "with all attacks"),
        ("EER", percent(eer, 2), "at the best threshold for these scores"),
        ("AUC", percent(auc, 2), ""),
        ("No decision, live", percent(rates.no_decision_live, 2), ""),
        ("No decision, attacks", percent(rates.no_decision_attack, 2), ""),
    ]
    width = max(len(name) for name, _, _ in rows)
    for name, value, note in rows:
        print(f"{name:<{width}}  {value:>7}  {note}".rstrip())
