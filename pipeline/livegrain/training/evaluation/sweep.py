"""Cross-validating many recipes on the same folds."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from livegrain.errors import InputError
from livegrain.training.datasets.clips import Clip
from livegrain.training.datasets.splits import GroupBy, folds
from livegrain.training.evaluation.protocols import Evaluation, cross_validate
from livegrain.training.evaluation.studies import Settings
from livegrain.training.extract.extraction import Extraction, fill_cache
from livegrain.training.fitting import fit
from livegrain.training.recipe import METHODS, Recipe, make_recipe


def recipes_of(study: Sequence[Settings], base: Settings) -> list[Recipe]:
    """The studies are the papers', so the method is C&T-LSTM unless one is named.

    A row that names its own method takes from `base` only what that method has.
    """
    recipes = []
    for row in study:
        known = METHODS.get(row["method"], ()) if "method" in row else base
        kept = {name: value for name, value in base.items() if name in known}
        recipes.append(make_recipe(**{"method": "ct-lstm"} | kept | row))
    return recipes


def varied(recipes: Sequence[Recipe]) -> list[str]:
    """The settings that tell these recipes apart."""
    every = [recipe.settings for recipe in recipes]
    names = dict.fromkeys(name for settings in every for name in settings)
    return [name for name in names if len({str(s[name]) for s in every if name in s}) > 1]


def sweep(
    clips: Sequence[Clip],
    recipes: Sequence[Recipe],
    options: Extraction,
    by: GroupBy | None = None,
    k: int = 5,
    seed: int = 0,
) -> Iterator[tuple[Recipe, Evaluation | InputError]]:
    """Each distinct recipe's result as it comes, or why it could not be trained.

    A sweep is tuning, so it never reads a test split. Each clip is decoded once for all recipes.
    """
    clips = [clip for clip in clips if clip.split != "test"]
    folds(clips, by, k, seed)  # too few groups: say so before the slow part
    distinct = list(dict.fromkeys(recipes))
    fill_cache(clips, list(dict.fromkeys(recipe.capture for recipe in distinct)), options)
    quiet = replace(options, progress=False)

    def result(recipe: Recipe) -> Evaluation | InputError:
        fitter = partial(fit, recipe=recipe, options=quiet)
        try:
            return cross_validate(clips, fitter, quiet, by, k, seed)
        except InputError as error:
            return error

    return ((recipe, result(recipe)) for recipe in distinct)
