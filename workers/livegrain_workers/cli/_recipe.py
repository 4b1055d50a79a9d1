"""The arguments that say how a model is trained, and how clips are turned into vectors."""

import argparse
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from livegrain.training.extract.extraction import Extraction
    from livegrain.training.recipe import Recipe


def word(text: str) -> str:
    return text.strip().lower()


def words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,+]+", text.lower()))


def views(text: str) -> tuple[str, ...]:
    return () if word(text) == "none" else words(text)


def sizes(text: str) -> tuple[int, ...]:
    return tuple(map(int, words(text)))


def switch(text: str) -> bool:
    return bool(("no", "yes").index(word(text)))


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def fold_count(text: str) -> int:
    if text == "all":
        return sys.maxsize
    if int(text) < 2:
        raise argparse.ArgumentTypeError("must be at least 2, or all")
    return int(text)


# For each flag: the recipe's name for it, its parser, its placeholder and its help.
SETTINGS: dict[str, tuple[str, Callable[[str], Any], str, str]] = {
    "method": ("method", word, "NAME", "fused, ct-lstm, lbp, tlbp, dlbp, mlbp or maatta"),
    "frames": ("window_frames", int, "N", "frames in a window (16; fused: 8)"),
    "fps": ("fps", float, "N", "frames sampled each second (15; fused: 8)"),
    "crop": ("crop_px", int, "PX", "side of the face crop (64; ct-lstm: 128)"),
    "colour-spaces": ("colour_spaces", words, "A+B", "of hsv, ycbcr and rgb (hsv+ycbcr)"),
    "colour-bins": (
        "colour_bins",
        int,
        "N",
        "bins for each channel; 0 for LBP only (50; fused: 4)",
    ),
    "points": ("lbp_points", int, "P", "LBP points, up to 64; 0 for colour only (32; fused: 16)"),
    "radius": ("lbp_radius_px", int, "R", "LBP radius in pixels (8; fused: 2)"),
    "hidden": ("hidden", sizes, "N[+N]", "units in one or two LSTM layers (240+240; fused: 64)"),
    "dropout": ("dropout", float, "P", "after the first LSTM layer (0.4; one layer: 0.5)"),
    "input-dropout": ("input_dropout", float, "P", "before it (0; one layer: 0.1)"),
    "optimiser": ("optimiser", word, "NAME", "rmsprop (default), adam or sgd"),
    "learning-rate": (
        "learning_rate",
        float,
        "RATE",
        "the optimiser's step size (1e-4; fused: 5e-4)",
    ),
    "batch-size": ("batch_size", int, "N", "windows in a step (32)"),
    "epochs": ("epochs", int, "N", "the most passes over the training windows (30)"),
    "patience": ("patience", int, "N", "stop after this many epochs with no gain (5)"),
    "device": ("device", word, "NAME", "cpu, cuda or mps (a GPU when there is one)"),
    "classifier": ("classifier", word, "NAME", "2012 methods: chi-square, lda or svm (default)"),
    "per-block": ("per_block", switch, "yes|no", "3x3 operators: nine blocks, 531 values (no)"),
    "views": (
        "views",
        views,
        "A+B",
        "fused: varied, close and held copies, or none (varied+close)",
    ),
    "dev-by": (
        "dev_by",
        word,
        "FIELD",
        "with no dev split, set aside by site, subject, dataset or clip",
    ),
    "seed": ("seed", int, "N", "for the splits, the first weights and the order (0)"),
}


def add_recipe_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    for flag, (name, parse, placeholder, text) in SETTINGS.items():
        bare: dict[str, Any] = {"nargs": "?", "const": True} if parse is switch else {}
        group.add_argument(
            f"--{flag}", dest=name, type=parse, metavar=placeholder, help=text, **bare
        )


def settings_from(args: argparse.Namespace) -> dict[str, Any]:
    """Only what the user gave."""
    given = {name: getattr(args, name) for name, *_ in SETTINGS.values()}
    return {name: value for name, value in given.items() if value is not None}


def recipe_from(args: argparse.Namespace) -> "Recipe":
    from livegrain.training.recipe import make_recipe

    return make_recipe(**settings_from(args))


def _codecs(text: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(words(text.replace(".", ""))))
    if not names or not set(names) <= {"vp8", "h264", "none"}:
        raise argparse.ArgumentTypeError("must be some of vp8, h264 and none")
    return names


def _kilobits(text: str) -> int:
    if not 50 <= int(text) <= 20_000:
        raise argparse.ArgumentTypeError("must be from 50 to 20000 kbit/s")
    return int(text)


def add_extraction_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("extraction")
    group.add_argument(
        "--codecs",
        type=_codecs,
        default=("vp8", "h264"),
        metavar="A+B",
        help="pass clips through these, as a browser would: vp8, h264 or none (vp8+h264)",
    )
    group.add_argument(
        "--bitrate", type=_kilobits, metavar="KBPS", help="at 640x480 (50 a frame, up to 750)"
    )
    group.add_argument(
        "--cache", type=Path, metavar="DIR", help="where vectors are kept (your cache folder)"
    )
    group.add_argument("--jobs", type=positive, metavar="N", help="cores to use (all, up to 8)")
    group.add_argument("--quiet", action="store_true", help="show no progress")


def extraction_from(args: argparse.Namespace) -> "Extraction":
    from livegrain.training.extract.extraction import Extraction

    backbone_dir = os.environ.get("LIVEGRAIN_BACKBONE_DIR")
    return Extraction(
        codecs=args.codecs,
        bitrate_bps=args.bitrate and 1000 * args.bitrate,
        cache_dir=args.cache,
        jobs=args.jobs,
        backbone_dir=Path(backbone_dir) if backbone_dir else None,
        progress=not args.quiet,
    )
