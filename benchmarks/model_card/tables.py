"""The default model, and every table of its card."""

from pathlib import Path

from benchmarks.model_card import verdicts
from benchmarks.model_card.folds import DEFAULT, RECIPE, held_out_models
from benchmarks.model_card.footage import under_conditions
from benchmarks.model_card.photos import photos
from benchmarks.model_card.sessions import Sessions
from benchmarks.model_card.skin import by_skin_tone
from livegrain.models.bundle import Bundle
from livegrain.training.data import load_clips
from livegrain.training.extract.extraction import Extraction, extract
from livegrain.training.fitting import fit


def measure(
    corpus: Path, peer: Path, folds: int, options: Extraction
) -> tuple[Bundle, dict[str, str]]:
    """The sites under `more/` are set aside: nothing is fitted on them or chosen by them."""

    def listed(*names):
        return load_clips([corpus / f"{name}.csv" for name in names])

    def judged(conditions, models):
        return {
            name: verdicts.outcomes(verdicts.presentations(some, models, options))
            for name, some in conditions.items()
        }

    clips, training = listed("manifest"), listed("manifest", "stills")
    extracted = extract(training, RECIPE.capture, options)
    variants = held_out_models(extracted, folds, options)
    shipped = fit(training, RECIPE, options)
    aside = {clip.site: shipped for clip in listed("more/manifest", "more/stills")}
    models = variants[DEFAULT] | aside

    whole = [f for f in extracted if f.codec == "h264" and f.clip in clips]
    shown = verdicts.presentations(whole, models, options)
    found = verdicts.outcomes(shown)
    conditions = under_conditions(clips, RECIPE.capture, options)
    varied = {name: judged(conditions, some) for name, some in variants.items()}
    unseen = judged(under_conditions(listed("more/manifest"), RECIPE.capture, options), aside)
    stills = {"held out": listed("stills"), "set aside": listed("more/stills")}
    sessions = Sessions(models, options)
    return shipped, {
        "comparison": verdicts.comparison(
            {DEFAULT: found, "MiniFASNet": verdicts.peer_outcomes(peer, clips, corpus)}
        ),
        "mistakes": verdicts.mistakes(found, corpus),
        "conditions": verdicts.errors("condition", varied[DEFAULT]),
        "aside": verdicts.errors("condition", unseen),
        "ablation": verdicts.ablation(varied),
        "skin": by_skin_tone([o for s in (varied[DEFAULT], unseen) for c in s.values() for o in c]),
        "photos": photos(stills, models, peer.parent, options),
        "long": sessions.long_clips(listed("long/manifest")),
        "long-aside": sessions.long_clips(listed("more/long")),
        "splices": sessions.splices(clips, shown),
    }
