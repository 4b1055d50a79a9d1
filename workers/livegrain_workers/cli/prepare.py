"""Download the models and compile the kernels, so that later commands need no network."""

import argparse
import sys

from livegrain.errors import SetupError
from livegrain_workers.cli import complain
from livegrain_workers.cli._server import add_model_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument(
        "--matcher", action="store_true", help="fail if the face matcher cannot be had"
    )


def run(args: argparse.Namespace) -> int:
    print("Preparing the models; the first time, this downloads about 130 MB.", file=sys.stderr)
    from livegrain.faces.match.matcher import Matcher
    from livegrain.models.model import load_model
    from livegrain_workers.lbp import compile_kernels
    from livegrain_workers.settings import load_settings

    settings = load_settings(model=args.model)
    bundle = load_model(settings.model, settings.backbone_dir).bundle
    compile_kernels(bundle.info.capture.features)
    try:
        Matcher(settings.matcher_dir)
    except SetupError as error:
        if args.matcher or settings.matcher_dir:
            raise
        complain(f"sessions will not match faces: {error}")
    print(f"{bundle.version} is ready")
    return 0
