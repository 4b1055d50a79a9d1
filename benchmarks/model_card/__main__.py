"""Rebuilds the shipped default model, and the tables of docs/model-card.md."""

import argparse
import sys
from pathlib import Path

from livegrain.errors import LivegrainError
from livegrain_workers.cli import complain
from livegrain_workers.cli._recipe import add_extraction_arguments, extraction_from, fold_count

ROOT = Path(__file__).resolve().parents[2]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.model_card", description=__doc__)
    parser.add_argument(
        "--corpus",
        type=Path,
        default=ROOT.parent / "shared/corpus",
        metavar="DIR",
        help="holds manifest.csv, stills.csv, long/ and more/",
    )
    parser.add_argument(
        "--peer",
        type=Path,
        metavar="FILE",
        help="MiniFASNet's scores, beside its weights (CORPUS/../peer/scores.csv)",
    )
    parser.add_argument("--folds", type=fold_count, default=7, metavar="N", help="by site (7)")
    parser.add_argument("--print", action="store_true", help="print the tables; change no file")
    add_extraction_arguments(parser)
    args = parser.parse_args()
    args.peer = args.peer or args.corpus / "../peer/scores.csv"
    if not args.peer.is_file():
        parser.error(f"{args.peer} is missing; name the footage with --corpus, or it with --peer")
    if "h264" not in args.codecs:
        parser.error("the tables are measured through H.264, so --codecs must name it")
    return args


def _rebuild(args: argparse.Namespace) -> None:
    from benchmarks.model_card.markdown import filled
    from benchmarks.model_card.tables import measure
    from livegrain.files import write_whole
    from livegrain.models.bundle import SHIPPED, write_bundle

    bundle, tables = measure(args.corpus, args.peer, args.folds, extraction_from(args))
    print(*tables.values(), sep="\n\n")
    if not args.print:
        card, model = ROOT / "docs/model-card.md", SHIPPED / "default.safetensors"
        write_whole(card, filled(card.read_text("utf-8"), tables).encode())
        write_bundle(bundle, model)
        print(f"\nWrote {model} and {card}.")


if __name__ == "__main__":
    try:
        _rebuild(_arguments())
    except LivegrainError as error:
        complain(error)
        sys.exit(1)
