"""Compare settings by cross-validation, as in the papers' grid search and ablations.

Each study changes some settings of the recipe that the other options give, and prints one table.
Here the method is ct-lstm unless one is named. Clips of a test split are never read. The best
row's figure is optimistic, because it was chosen.
"""

import argparse
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from livegrain.errors import InputError
from livegrain_workers.cli._data import add_data_arguments, clips_from
from livegrain_workers.cli._recipe import (
    SETTINGS,
    add_extraction_arguments,
    add_recipe_arguments,
    extraction_from,
    fold_count,
    settings_from,
    words,
)

if TYPE_CHECKING:
    from livegrain.training.evaluation.summary import Summary
    from livegrain.training.recipe import Recipe

_FLAGS = {name: flag for flag, (name, *_) in SETTINGS.items()}
_FIGURES: "dict[str, Callable[[Summary], float]]" = {
    "window ACER": lambda s: s.window.rates.acer,
    "window balanced accuracy": lambda s: s.window.rates.balanced_accuracy,
    "window HTER": lambda s: s.window.rates.hter,
    "window AUC": lambda s: s.window.estimates["auc"].value,
    "video APCER": lambda s: s.video.rates.apcer_pooled,
    "video BPCER": lambda s: s.video.rates.bpcer,
    "video HTER": lambda s: s.video.rates.hter,
    "video HTER low": lambda s: s.video.estimates["hter"].low,
    "video HTER high": lambda s: s.video.estimates["hter"].high,
    "video ACER": lambda s: s.video.rates.acer,
    "no decision live": lambda s: s.video.rates.no_decision_live,
    "no decision attack": lambda s: s.video.rates.no_decision_attack,
}
_CSV_ONLY = ("window HTER", "video HTER low", "video HTER high", "video ACER")
_PRINTED = [name for name in _FIGURES if name not in _CSV_ONLY]


def _variation(text: str) -> tuple[str, list[Any]]:
    flag, _, values = text.partition("=")
    if (flag := flag.strip().lower().replace("_", "-")) not in SETTINGS or not values:
        raise argparse.ArgumentTypeError(f"give SETTING=A,B with one of {', '.join(SETTINGS)}")
    name, parse, *_ = SETTINGS[flag]
    try:
        return name, [parse(value) for value in values.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{values!r} are not values of {flag}") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument(
        "--study",
        type=words,
        action="extend",
        default=[],
        metavar="A,B",
        help="of colour-spaces, radius and features (the default three), colour-bins, points, "
        "frames, layers, baselines, and grid (384 recipes)",
    )
    parser.add_argument(
        "--vary",
        type=_variation,
        action="append",
        default=[],
        metavar="SETTING=A,B",
        help="a study of your own, such as hidden=480,240+240; several make a grid",
    )
    parser.add_argument("--by", choices=("site", "subject", "dataset", "clip"), help="hold out by")
    parser.add_argument("--folds", type=fold_count, default=5, metavar="N|all", help="(5)")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="a CSV that grows as results come (sweep.csv, or a numbered name if that exists)",
    )
    add_recipe_arguments(parser)
    add_extraction_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from livegrain.files import check_writable, unused_path
    from livegrain.training.datasets.tables import write_table
    from livegrain.training.evaluation.summary import summarise
    from livegrain.training.evaluation.sweep import sweep, varied
    from livegrain.training.progress import bar, warn_once

    studies, options = _studies(args), extraction_from(args)
    output = args.output or unused_path(Path("sweep.csv"))
    check_writable(output, sources=args.data)
    recipes = list(dict.fromkeys(recipe for study in studies.values() for recipe in study))
    names = varied(recipes)
    results = sweep(clips_from(args), recipes, options, args.by, args.folds, args.seed or 0)
    figures: dict[Recipe, dict[str, float]] = {}
    status = 0
    for recipe, result in bar(results, len(recipes), "Sweeping", "recipe", options.progress):
        if isinstance(result, InputError):
            warn_once(f"{', '.join(_cells(recipe, names)) or recipe.name}: {result}")
            status = 1
            continue
        for warning in result.warnings:
            warn_once(warning)
        status |= any(presentation.unreadable for presentation in result.presentations)
        figures[recipe] = _figures(summarise(result.presentations, overlap=False))
        rows = [[*_cells(done, names), *row.values()] for done, row in figures.items()]
        write_table(output, [*map(_FLAGS.__getitem__, names), *_FIGURES], rows)
    if figures:
        for title, study in studies.items():
            print(f"## {title}\n\n{_table(study, varied(study), figures)}\n")
        print(f"Wrote {output}.")
    return status


def _studies(args: argparse.Namespace) -> "dict[str, list[Recipe]]":
    from livegrain.training.evaluation.studies import ABLATIONS, STUDIES, grid
    from livegrain.training.evaluation.sweep import recipes_of

    if unknown := [name for name in args.study if name not in STUDIES]:
        raise InputError(f"there is no study {unknown[0]!r}; use some of {', '.join(STUDIES)}")
    chosen = {name: STUDIES[name] for name in args.study or (() if args.vary else ABLATIONS)}
    if values := dict(args.vary):
        chosen[" by ".join(_FLAGS[name] for name in values)] = grid(values)
    return {title: recipes_of(rows, settings_from(args)) for title, rows in chosen.items()}


def _figures(summary: "Summary") -> dict[str, float]:
    return {name: read(summary) for name, read in _FIGURES.items()}


def _cells(recipe: "Recipe", names: Sequence[str]) -> list[str]:
    """Settings as the command line takes them."""

    def text(value: object) -> str:
        if isinstance(value, tuple | list):
            return "+".join(map(str, value))
        return ("no", "yes")[value] if isinstance(value, bool) else str(value)

    return [text(recipe.settings.get(name, "")) for name in names]


def _table(
    study: "list[Recipe]", names: list[str], figures: "dict[Recipe, dict[str, float]]"
) -> str:
    """Markdown."""
    from livegrain.training.evaluation.metrics import percent

    rows = [[*(_FLAGS[name] for name in names), *_PRINTED]]
    for recipe in study:
        found = figures.get(recipe, {})
        shown = {name: percent(found.get(name, math.nan)) for name in _FIGURES}
        shown["video HTER"] += f" ({shown['video HTER low']} to {shown['video HTER high']})"
        rows.append([*_cells(recipe, names), *(shown[name] for name in _PRINTED)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
