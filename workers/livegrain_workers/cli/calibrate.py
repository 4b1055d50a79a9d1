"""Set a model's threshold for a target error rate on your own clips.

It uses the dev split if there is one, and never the test split. The result is a new bundle with
the same weights. A clip that cannot be read is left out; the bundle is still written, and the exit
status is 1.
"""

import argparse
from pathlib import Path

from livegrain.errors import InputError
from livegrain_workers.cli._data import add_data_arguments, clips_from
from livegrain_workers.cli._rates import print_json
from livegrain_workers.cli._recipe import add_extraction_arguments, extraction_from

_DEFAULT_BPCER = 0.05


def _rate(text: str) -> float:
    """`1` could be all or one in a hundred, so a percentage needs its sign."""
    number = text.strip()
    rate = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    if not 1e-9 <= rate < 0.5:
        raise argparse.ArgumentTypeError("must be above 0 and under 50%, written as 0.01 or 1%")
    return rate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument(
        "--model",
        default="default",
        metavar="BUNDLE",
        help="a bundle, default or ct-lstm (default)",
    )
    target = parser.add_mutually_exclusive_group()
    target.add_argument(
        "--bpcer", type=_rate, metavar="RATE", help="the share of live clips to reject (5%%)"
    )
    target.add_argument(
        "--apcer", type=_rate, metavar="RATE", help="the share of each kind of attack to accept"
    )
    target.add_argument("--eer", action="store_true", help="make the two rates equal")
    parser.add_argument(
        "--per", choices=("video", "window"), default="video", help="what the rate counts (video)"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="the bundle to write (NAME-calibrated.safetensors, or a numbered name if that exists)",
    )
    where.add_argument("--in-place", action="store_true", help="replace the model's own file")
    parser.add_argument("--json", action="store_true", help="print one object, rates as fractions")
    add_extraction_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from livegrain.models.bundle import read_bundle, write_bundle
    from livegrain.training.evaluation.calibration import Target, calibrate, calibration_clips
    from livegrain.training.evaluation.metrics import percent
    from livegrain.training.progress import warn_once

    bundle = read_bundle(args.model)
    output = _output(args)
    if args.eer:
        target = Target("eer", None, args.per)
    elif args.apcer:
        target = Target("apcer", args.apcer, args.per)
    else:
        target = Target("bpcer", args.bpcer or _DEFAULT_BPCER, args.per)
    found = calibrate(calibration_clips(clips_from(args)), bundle, target, extraction_from(args))
    write_bundle(found.bundle, output)

    old, new = bundle.info.rule.threshold, found.bundle.info.rule.threshold
    if args.json:
        facts = {"output": str(output), "threshold": new, "previous_threshold": old}
        print_json(found.after, **facts, enough_clips=found.enough_clips, warnings=found.warnings)
    else:
        aim = f"{target.name.upper()} {100 * target.rate:g}%" if target.rate else "equal errors"
        print(f"Wrote {output}: {found.bundle.version}, for {aim} per {target.unit}.\n")
        print(f"{'':8}{'Threshold':>10}{'BPCER':>8}{'APCER':>8}")
        for name, threshold, rates in (("Before", old, found.before), ("After", new, found.after)):
            print(f"{name:8}{threshold:>10.4g}{percent(rates.bpcer):>8}{percent(rates.apcer):>8}")
        print(
            "\nThese clips chose the threshold; measure it on others with `livegrain evaluate`.",
            flush=True,
        )
    for warning in found.warnings:
        warn_once(warning)
    return int(found.unreadable_clips > 0)


def _output(args: argparse.Namespace) -> Path:
    from livegrain.files import check_writable, unused_path
    from livegrain.models.bundle import SHIPPED_NAMES

    model, shipped = Path(args.model), args.model in SHIPPED_NAMES
    output: Path = args.output or unused_path(Path(f"{model.stem}-calibrated.safetensors"))
    if args.in_place and shipped:
        raise InputError(f"{args.model} is part of the package and stays as it is; use --output")
    if args.in_place:
        output = model
    elif output.exists() and not shipped and output.samefile(model):
        raise InputError(f"{output} is the model being calibrated; to replace it, use --in-place")
    check_writable(output, args.data)
    return output
