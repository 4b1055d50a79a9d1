"""Measure a model, or a way of training one, and write a report.

With no option it tests the default model, and with --model another. With --method, or any other
training option, it trains and tests: on the data's own splits, or else by cross-validation. No
threshold is ever chosen on the test clips. A clip that cannot be read counts as no decision; the
report is still written, and the exit status is 1.
"""

import argparse
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from livegrain.errors import InputError
from livegrain_workers.cli._data import add_data_arguments
from livegrain_workers.cli._rates import finite, print_rates
from livegrain_workers.cli._recipe import (
    add_extraction_arguments,
    add_recipe_arguments,
    extraction_from,
    fold_count,
    recipe_from,
    settings_from,
)

if TYPE_CHECKING:
    from livegrain.training.datasets.clips import Clip
    from livegrain.training.evaluation.protocols import Evaluation
    from livegrain.training.evaluation.summary import Summary

_FOLDS = 5


def _threshold(text: str) -> float | str:
    return text if text == "dev" else finite(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument("--model", metavar="BUNDLE", help="a bundle, default or ct-lstm (default)")
    parser.add_argument(
        "--threshold",
        type=_threshold,
        metavar="N|dev",
        help="in place of the bundle's: a number, or the dev split's equal error point",
    )
    parser.add_argument(
        "--by",
        choices=("site", "subject", "dataset", "clip"),
        help="cross-validate, holding out whole groups (the strictest that the data allows)",
    )
    parser.add_argument(
        "--folds", type=fold_count, metavar="N|all", help=f"all is one for each group ({_FOLDS})"
    )
    parser.add_argument(
        "--no-overlap", action="store_true", help="count windows that share no frame, as the paper"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="DIR",
        help="the folder for the report (evaluation, or a numbered name if that exists)",
    )
    parser.add_argument("--json", action="store_true", help="print summary.json on one line")
    add_recipe_arguments(parser)
    add_extraction_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from livegrain.files import check_writable, unused_path
    from livegrain.training.data import describe, load_protocol
    from livegrain.training.evaluation import report
    from livegrain.training.evaluation.summary import summarise
    from livegrain.training.progress import warn_once

    trains = bool(args.by or args.folds or settings_from(args))
    if trains and (args.model or args.threshold is not None):
        raise InputError(
            "--model and --threshold test a finished model; --by, --folds and the training "
            "options train new ones. Give one kind or the other"
        )
    folder = args.output or unused_path(Path("evaluation"))
    for name in report.FILES:
        check_writable(folder / name, args.data)
    by_fold = load_protocol(args.data, args.protocol, args.hold_out)
    if not args.quiet:
        everything = {clip.path: clip for clips in by_fold.values() for clip in clips}
        print(describe(list(everything.values())), file=sys.stderr)

    evaluation = _train_and_test(by_fold, args) if trains else _test(by_fold, args)
    summary = summarise(evaluation.presentations, overlap=not args.no_overlap)
    report.write_report(evaluation, summary, folder)
    if args.json:
        print(report.summary_json(evaluation, summary).decode())
    else:
        _print(evaluation, summary)
        print(f"\nThe full report: {folder / report.PAGE}", flush=True)
    for warning in evaluation.warnings:
        warn_once(warning)
    return int(any(presentation.unreadable for presentation in evaluation.presentations))


def _test(by_fold: "dict[str, list[Clip]]", args: argparse.Namespace) -> "Evaluation":
    from msgspec.structs import replace

    from livegrain.models.bundle import read_bundle
    from livegrain.training.evaluation.calibration import Target, calibrate, with_threshold
    from livegrain.training.evaluation.protocols import evaluate_bundle, pooled

    given, options = read_bundle(args.model or "default"), extraction_from(args)
    results = []
    for fold, clips in by_fold.items():
        bundle, test = given, [clip for clip in clips if clip.split == "test"]
        design = "Tested at the model's own threshold."
        if args.threshold == "dev":
            dev = [clip for clip in clips if clip.split == "dev"]
            if not (dev and test):
                raise InputError("--threshold dev needs data with a dev split and a test split")
            bundle = calibrate(dev, given, Target("eer"), options).bundle
            design = "The threshold is the dev split's equal error point."
        elif args.threshold is not None:
            bundle = with_threshold(given, args.threshold)
            design = f"Tested at a threshold of {args.threshold:g}."
        if test:
            design += " Only the test split is counted."
        result = evaluate_bundle(test or clips, bundle, options, fold)
        # Another threshold makes another version, but of a bundle that the user does not have.
        trials = [replace(trial, model=given.version) for trial in result.trials]
        results.append(replace(result, method=given.version, design=design, trials=trials))
    return pooled(results)


def _train_and_test(by_fold: "dict[str, list[Clip]]", args: argparse.Namespace) -> "Evaluation":
    from functools import partial

    from livegrain.training.datasets.splits import Fold
    from livegrain.training.evaluation.protocols import cross_validate, evaluate_folds
    from livegrain.training.fitting import fit

    recipe, options = recipe_from(args), extraction_from(args)
    fitter = partial(fit, recipe=recipe, options=options)
    progress = None if args.quiet else partial(print, file=sys.stderr)
    folds = {
        name: Fold([c for c in clips if c.split != "test"], [c for c in clips if c.split == "test"])
        for name, clips in by_fold.items()
    }
    if all(fold.test for fold in folds.values()) and not (args.by or args.folds):
        return evaluate_folds(folds, fitter, options, progress)
    if len(by_fold) > 1 or args.hold_out:
        raise InputError(
            "cross-validation makes its own folds, so it cannot go with --hold-out or with a "
            "protocol that has folds"
        )
    (clips,) = by_fold.values()
    k = args.folds or _FOLDS
    return cross_validate(clips, fitter, options, args.by, k, recipe.seed, progress)


def _print(evaluation: "Evaluation", summary: "Summary") -> None:
    from livegrain.training.evaluation.metrics import percent

    print(f"{evaluation.method}. {evaluation.design}\n\nPer video:")
    estimates, use = summary.video.estimates, summary.continuous
    print_rates(summary.video.rates, eer=estimates["eer"].value, auc=estimates["auc"].value)
    ranges = [
        f"{name.upper()} {percent(found.low)} to {percent(found.high)}"
        for name in ("bpcer", "apcer", "acer")
        if not math.isnan((found := estimates[name]).value)
    ]
    if ranges:
        print(f"95% intervals: {', '.join(ranges)}")
    if use.live_s or use.attack_clips:
        print("\nAs live sessions, on the clips that are long enough:")
    if use.live_s:
        hourly = use.false_alarms_per_hour
        print(
            f"False alarms: {use.false_alarms} in {use.live_s:,.0f} s, or {hourly.value:,.1f} an "
            f"hour (95% interval {hourly.low:,.1f} to {hourly.high:,.1f})"
        )
    if (delay := use.time_to_detect).trials:
        median = f"; the median over all {delay.trials} is {delay.median_s:.1f} s"
        median = "" if math.isnan(delay.median_s) else median
        print(f"Attacks detected: {delay.reached} of {delay.trials}{median}")
