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
        help="holds manifest.csv, stills.csv and long/manifest.csv",
    )
    parser.add_argument(
        "--peer", type=Path, metavar="FILE", help="MiniFASNet's scores (CORPUS/../peer/scores.csv)"
    )
    parser.add_argument("--folds", type=fold_count, default=10, metavar="N", help="by site (10)")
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
    from benchmarks.model_card import verdicts
    from benchmarks.model_card.folds import DEFAULT, PAPER, PAPER_RECIPE, RECIPE, held_out_models
    from benchmarks.model_card.markdown import filled
    from benchmarks.model_card.sessions import Sessions
    from livegrain.files import write_whole
    from livegrain.models.bundle import SHIPPED, write_bundle
    from livegrain.training.data import load_clips
    from livegrain.training.extract.extraction import extract
    from livegrain.training.fitting import fit

    options, corpus = extraction_from(args), args.corpus
    clips, takes = (load_clips([corpus / name]) for name in ("manifest.csv", "long/manifest.csv"))
    everything = load_clips([corpus / "manifest.csv", corpus / "stills.csv"])
    peer = verdicts.peer_outcomes(args.peer, clips, corpus)
    tracks = extract(everything, RECIPE.capture, options)
    paper_tracks = extract(everything, PAPER_RECIPE.capture, options)
    models = held_out_models(tracks, paper_tracks, args.folds, options)

    def shown(variant, codec="h264"):
        own = paper_tracks if variant == PAPER else tracks
        tested = [track for track in own if track.codec == codec and track.clip in clips]
        return verdicts.presentations(tested, models[variant], options)

    found = {variant: verdicts.outcomes(shown(variant)) for variant in models}
    if "vp8" in options.codecs:
        found["the default, through VP8"] = verdicts.outcomes(shown(DEFAULT, "vp8"))
    sessions = Sessions(models[DEFAULT], options)
    tables = {
        "comparison": verdicts.comparison(
            {DEFAULT: found[DEFAULT], "MiniFASNet": peer, PAPER: found.pop(PAPER)}
        ),
        "mistakes": verdicts.mistakes(found[DEFAULT], corpus),
        "ablation": verdicts.ablation(found),
        "long": sessions.long_takes(takes),
        "splices": sessions.splices(clips, shown(DEFAULT)),
        "light": sessions.light(clips),
    }
    print(*tables.values(), sep="\n\n")
    if not args.print:
        card, model = ROOT / "docs/model-card.md", SHIPPED / "default.safetensors"
        write_whole(card, filled(card.read_text("utf-8"), tables).encode())
        write_bundle(fit(everything, RECIPE, options), model)
        print(f"\nWrote {model} and {card}.")


if __name__ == "__main__":
    try:
        _rebuild(_arguments())
    except LivegrainError as error:
        complain(error)
        sys.exit(1)
