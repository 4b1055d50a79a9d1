"""For each site, the default model and its ablations as trained without that site."""

from collections.abc import Sequence

from msgspec.structs import replace

from livegrain.models.bundle import Bundle
from livegrain.training.augment.views import extract_views
from livegrain.training.datasets.splits import folds
from livegrain.training.extract.extraction import Extraction
from livegrain.training.extract.features import ClipFeatures
from livegrain.training.fitting import divide, texture_bundle
from livegrain.training.learners.fusion import fuse
from livegrain.training.progress import bar
from livegrain.training.recipe import make_recipe

RECIPE, PAPER_RECIPE = make_recipe("fused"), make_recipe("ct-lstm")
DEFAULT, PAPER = "livegrain's default", "C&T-LSTM alone"
Models = dict[str, Bundle]  # by the site that it never saw


def held_out_models(
    tracks: Sequence[ClipFeatures],
    paper_tracks: Sequence[ClipFeatures],
    count: int,
    options: Extraction,
) -> dict[str, Models]:
    """By variant. A fold's variants share one texture model, so only the named part differs."""
    views = extract_views(tracks, RECIPE.capture.pictures[0], options)
    found: dict[str, Models] = {}
    parts = folds(list(views), "site", count, RECIPE.seed)
    for fold in bar(parts, len(parts), "Cross-validating", "fold", options.progress):
        sites = {clip.site for clip in fold.test}
        own, papers = (
            [t for t in some if t.clip.site not in sites] for some in (tracks, paper_tracks)
        )
        quiet = replace(options, progress=False)
        paper = texture_bundle(papers, *divide(papers, PAPER_RECIPE), PAPER_RECIPE, quiet)
        for name, bundle in (_variants(own, views, quiet) | {PAPER: paper}).items():
            found.setdefault(name, {}).update(dict.fromkeys(sites, bundle))
    return found


def _variants(tracks, views, options):
    train, dev = divide(tracks, RECIPE)
    texture = texture_bundle(tracks, train, dev, RECIPE, options)
    default = fuse(texture, tracks, dev, views, RECIPE)

    def with_rule(**changes):
        rule = replace(default.info.rule, **changes)
        return Bundle(replace(default.info, rule=rule), default.arrays)

    def with_views(*kinds):
        return fuse(texture, tracks, dev, views, replace(RECIPE, views=kinds))

    def videos(some):
        return [track for track in some if track.clip.path.suffix != ".jpg"]

    return {
        DEFAULT: default,
        "texture alone": texture,
        "no glance": Bundle(
            default.info, {k: v for k, v in default.arrays.items() if "glance" not in k}
        ),
        "no texture": with_rule(texture_weight=0.0),
        "no margin before `spoof`": with_rule(spoof_margin=0.0),
        "no varied views": with_views("close", "held"),
        "no close views": with_views("varied", "held"),
        "no simulated attacks": with_views("varied", "close"),
        "no views at all": with_views(),
        "no stills in the head": fuse(texture, videos(tracks), videos(dev), views, RECIPE),
    }
