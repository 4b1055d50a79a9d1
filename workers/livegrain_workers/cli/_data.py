"""The DATA arguments that train, sweep, evaluate and calibrate share."""

import argparse
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from livegrain.training.datasets.clips import Clip


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        nargs="+",
        metavar="DATA",
        help="a manifest, a folder with a subfolder per label, or a public dataset's folder; "
        "several are combined",
    )
    parser.add_argument(
        "--protocol",
        help="a public dataset's protocol, such as print, 1 or 3.2 (protocol 3, fold 2); "
        "for several datasets, oulu-npu=1,siw=1",
    )
    parser.add_argument(
        "--hold-out", metavar="NAME", help="a dataset or site to test on and never train on"
    )


def clips_from(args: argparse.Namespace) -> "list[Clip]":
    from livegrain.training.data import describe, load_clips

    clips = load_clips(args.data, args.protocol, args.hold_out)
    if not getattr(args, "quiet", False):
        print(describe(clips), file=sys.stderr)
    return clips
