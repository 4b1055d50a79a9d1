"""For each site, the default model and its ablations as trained without that site."""

from collections.abc import Sequence

from msgspec.structs import asdict, replace

from livegrain.models.bundle import Bundle
from livegrain.session.votes import TEXTURE
from livegrain.spec import CaptureSpec
from livegrain.training.augment.views import extract_views
from livegrain.training.datasets.splits import folds
from livegrain.training.extract.extraction import Extraction
from livegrain.training.extract.features import ClipFeatures
from livegrain.training.fitting import divide, texture_bundle
from livegrain.training.learners.fusion import fuse
from livegrain.training.progress import bar
from livegrain.training.recipe import Recipe, make_recipe

RECIPE = make_recipe("fused")
DEFAULT, HIGH = "livegrain's default", "`strictness: high`"
Models = dict[str, Bundle]  # by the site that it never saw


class _ContextOnly(Recipe, frozen=True):
    @property
    def capture(self) -> CaptureSpec:
        return replace(RECIPE.capture, pictures=RECIPE.capture.pictures[:1])


def with_rule(bundle: Bundle, rule) -> Bundle:
    return Bundle(replace(bundle.info, rule=rule), bundle.arrays)


def held_out_models(
    extracted: Sequence[ClipFeatures], count: int, options: Extraction
) -> dict[str, Models]:
    """By variant. A fold's variants share one texture model, so only the named part differs."""
    views = extract_views(extracted, RECIPE.capture.pictures, options)
    found: dict[str, Models] = {}
    parts = folds(list(views), "site", count, RECIPE.seed)
    for fold in bar(parts, len(parts), "Cross-validating", "fold", options.progress):
        sites = {clip.site for clip in fold.test}
        own = [features for features in extracted if features.clip.site not in sites]
        for name, bundle in _variants(own, views, replace(options, progress=False)).items():
            found.setdefault(name, {}).update(dict.fromkeys(sites, bundle))
    return found


def _variants(extracted, views, options):
    train, dev = divide(extracted, RECIPE)
    texture = texture_bundle(extracted, train, dev, RECIPE, options)

    def fused(recipe):
        return fuse(texture, extracted, dev, views, recipe)

    default = fused(RECIPE)
    rule = default.info.rule
    mute = tuple(replace(t, weight=0.0) if t.name == TEXTURE else t for t in rule.terms)
    return {
        DEFAULT: default,
        HIGH: with_rule(default, rule.at("high")),
        "no texture score": with_rule(default, replace(rule, terms=mute)),
        "no face score": fused(_ContextOnly(**asdict(RECIPE))),
        "with simulated attacks": fused(replace(RECIPE, views=(*RECIPE.views, "held"))),
        "no views at all": fused(replace(RECIPE, views=())),
        "the texture score alone": texture,
    }
