"""Testing a model, or a way of training one, on clips that played no part in making it."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from livegrain.errors import InputError
from livegrain.models.bundle import Bundle
from livegrain.models.model import load_model
from livegrain.training.data import counted
from livegrain.training.datasets.clips import Clip
from livegrain.training.datasets.splits import (
    Fold,
    GroupBy,
    folds,
    strictest_grouping,
    train_and_dev,
)
from livegrain.training.evaluation.presentations import Presentation, judge
from livegrain.training.extract.extraction import Extraction, extract

Fit = Callable[[list[Clip]], Bundle]  # chooses its threshold on the clips that it is given
_CLIPS_IN_MEMORY = 1000


class Trial(msgspec.Struct, frozen=True):
    """One model's part in an evaluation."""

    fold: str
    model: str
    threshold: float
    trained_clips: int | None  # None for a given model
    seen_clips: int  # test clips, by content, that went into its weights or its threshold


class Evaluation(msgspec.Struct, frozen=True):
    method: str
    design: str  # a sentence on how the test clips were kept apart
    codec: str
    trials: list[Trial]
    presentations: list[Presentation]
    cautions: list[str] = []

    @property
    def warnings(self) -> list[str]:
        found = list(self.cautions)
        if seen := sum(trial.seen_clips for trial in self.trials):
            found.append(
                f"{seen:,} of the {counted(len(self.presentations), 'clip')} went into training "
                "or calibrating the model, so its scores on them flatter it. Use other footage."
            )
        if broken := [p for p in self.presentations if p.unreadable]:
            found.append(
                f"Could not read {counted(len(broken), 'clip')}, counted as no decision. "
                f"The first: {broken[0].reason}"
            )
        return found


def single_codec(options: Extraction) -> str:
    """A test clip passes through one codec, so that it is one presentation."""
    return "h264" if "h264" in options.codecs else options.codecs[0]


def evaluate_bundle(
    clips: Sequence[Clip], bundle: Bundle, options: Extraction, fold: str = ""
) -> Evaluation:
    """Tests every one of `clips` at the bundle's own threshold."""
    model = load_model(bundle, options.backbone_dir)
    codec = single_codec(options)
    provenance = bundle.info.provenance
    known = {*provenance.get("clip_hashes", ()), *provenance.get("calibration_hashes", ())}
    presentations = []
    for some in _batches(clips):
        features = extract(some, bundle.info.capture, replace(options, codecs=(codec,)))
        presentations += judge(features, model, fold)
    # One such fold must not cost the work on the others.
    if not fold and all(presentation.unreadable for presentation in presentations):
        raise InputError(f"no clip could be read; the first: {presentations[0].reason}")
    seen = sum(presentation.digest in known for presentation in presentations)
    return Evaluation(
        method=bundle.version,
        design="Tested at the model's own threshold.",
        codec=codec,
        trials=[Trial(fold, bundle.version, bundle.info.rule.threshold, None, seen)],
        presentations=presentations,
    )


def cross_validate(
    clips: Sequence[Clip],
    fit: Fit,
    options: Extraction,
    by: GroupBy | None = None,
    k: int | None = 5,
    seed: int = 0,
    progress: Callable[[str], object] | None = None,
) -> Evaluation:
    """Tests each clip once, with a model that saw nothing of its group. Splits are ignored."""
    clips = [replace(clip, split=None) for clip in clips]
    by = by or strictest_grouping(clips)
    named = {str(number): fold for number, fold in enumerate(folds(clips, by, k, seed), 1)}
    found = evaluate_folds(named, fit, options, progress)
    cautions = []
    if by == "clip":
        cautions.append(
            "The folds are by clip, so a model may have learned the people and rooms that it was "
            "tested on. Give each clip a subject and a site."
        )
    elif unplaced := sum(getattr(clip, by) is None for clip in clips):
        cautions.append(
            f"No {by} is known for {counted(unplaced, 'clip')}, so a model may have been trained "
            f"on the {by} that it was tested on."
        )
    design = f"Cross-validation by {by} in {len(named)} folds. {found.design}"
    return replace(found, design=design, cautions=cautions)


def evaluate_folds(
    named: Mapping[str, Fold],
    fit: Fit,
    options: Extraction,
    progress: Callable[[str], object] | None = None,
) -> Evaluation:
    """Fits a model to each fold's `train`, which holds its dev clips too, and tests it."""
    for name, fold in named.items():
        try:
            train_and_dev(fold.train)  # fail now, not after hours of the other folds
        except InputError as error:
            raise InputError(f"fold {name}: {error}" if name else str(error)) from None
    results = []
    for number, (name, fold) in enumerate(named.items(), 1):
        if progress:
            progress(
                f"Fold {number} of {len(named)}: "
                f"training on {counted(len(fold.train), 'clip')}, testing on {len(fold.test):,}"
            )
        bundle = fit(fold.train)
        result = evaluate_bundle(fold.test, bundle, options, name)
        trial = replace(result.trials[0], trained_clips=len(fold.train))
        results.append(replace(result, method=bundle.info.name, trials=[trial]))
    design = "Each model's weights and threshold were chosen without its test clips."
    return replace(pooled(results), design=design)


def pooled(results: Sequence[Evaluation]) -> Evaluation:
    """The folds of one experiment as one."""
    return replace(
        results[0],
        trials=[trial for result in results for trial in result.trials],
        presentations=[shown for result in results for shown in result.presentations],
    )


def _batches(clips: Sequence[Clip]) -> Iterator[list[Clip]]:
    """Dealt like cards, so that every batch has live clips for its attacks to take over from."""
    count = -(-len(clips) // _CLIPS_IN_MEMORY)
    ordered = sorted(clips, key=lambda clip: clip.is_live) if count > 1 else list(clips)
    return (ordered[first::count] for first in range(count))
