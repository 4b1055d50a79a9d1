"""Error rates from score files alone.

Each file is a table with the columns label and score, plain or .gz. Higher scores mean live, and
any label but live is a kind of attack. The threshold is DEV's equal error point, and the rates are
TEST's. One file is enough with --threshold, or when it has a threshold column, as the files from
`evaluate` do.
"""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from livegrain.errors import InputError
from livegrain_workers.cli._rates import finite, print_json, print_rates

if TYPE_CHECKING:
    from livegrain.training.evaluation.metrics import Scores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dev", nargs="?", type=Path, metavar="DEV", help="sets the threshold")
    parser.add_argument("test", type=Path, metavar="TEST", help="is measured at the threshold")
    parser.add_argument("--threshold", type=finite, help="measure at this threshold, with no DEV")
    parser.add_argument("--json", action="store_true", help="print one object, rates as fractions")


def run(args: argparse.Namespace) -> int:
    from livegrain.training.datasets.clips import LIVE
    from livegrain.training.evaluation import metrics
    from livegrain.training.evaluation.score_files import read_scores

    if args.dev and args.threshold is not None:
        raise InputError("give DEV or --threshold, not both")
    threshold, eer = args.threshold, math.nan
    if args.dev:
        dev = read_scores(args.dev).scores
        threshold, eer = metrics.equal_error(**metrics.pooled(dev))
        if math.isnan(threshold):
            raise InputError(f"{args.dev}: needs both live and attack scores; {_labels(dev)}")
    scores, margins = read_scores(args.test)
    if threshold is None:
        if margins is None:
            raise InputError(f"{args.test} has no threshold column; give DEV too, or --threshold")
        scores = margins
    if LIVE not in scores and any(label.lstrip("+-").isdigit() for label in scores):
        raise InputError(f"{args.test}: name the live rows 'live'; {_labels(scores)}")

    rates = metrics.rates(scores, threshold or 0.0)
    classes = metrics.pooled(scores)
    test_eer, auc = metrics.equal_error(**classes)[1], metrics.auc(**classes)
    if args.json:
        print_json(rates, threshold=threshold, eer=eer, test_eer=test_eer, auc=auc)
        return 0
    if args.dev:
        print(f"Threshold {threshold:.5g}, where {args.dev} has its EER of {eer:.2%}\n")
    print_rates(rates, eer=test_eer, auc=auc)
    return 0


def _labels(scores: "dict[str, Scores]") -> str:
    return f"its labels are {', '.join(sorted(scores)[:10])}"
