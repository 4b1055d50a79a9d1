"""Format 1 had a texture score and perhaps a context score, where format 2 lists named scores."""

from typing import Any

import msgspec
from numpy.typing import NDArray

from livegrain.session.votes import TEXTURE, Term, VoteRule
from livegrain.spec import CaptureSpec, FeatureSpec, PictureSpec

_Arrays = dict[str, NDArray[Any]]


class _Capture(msgspec.Struct, forbid_unknown_fields=True):
    features: FeatureSpec = FeatureSpec()
    context: PictureSpec | None = None


class _Rule(msgspec.Struct, forbid_unknown_fields=True):
    threshold: float = 0.0
    texture_weight: float = 1.0
    context_weight: float = 0.0
    doubt_margin: float = 1.0
    texture_centre: float = 0.0
    texture_limit: float | None = None
    spoof_margin: float = 0.0


class _Info(msgspec.Struct):
    capture: _Capture
    rule: _Rule


def upgraded(info: Any, arrays: _Arrays) -> tuple[Any, _Arrays]:
    """The same model in format 2. Raises `msgspec.ValidationError`."""
    capture, rule = msgspec.structs.astuple(msgspec.convert(info, _Info))
    arrays = {name.replace("context.glance_", "glance."): a for name, a in arrays.items()}
    pictures = (capture.context,) if capture.context else ()
    terms = [Term(TEXTURE, rule.texture_weight, rule.texture_centre, rule.texture_limit)]
    terms += [Term(n, rule.context_weight) for n in ("context", "glance") if f"{n}.bias" in arrays]
    # Only a fused score is in log-odds. For the others no margin has a known meaning.
    high_margin = rule.doubt_margin if pictures else 0.0
    changes = {
        "capture": CaptureSpec(capture.features, pictures),
        "rule": VoteRule(
            rule.threshold, tuple(terms), rule.doubt_margin, rule.spoof_margin, high_margin
        ),
    }
    return info | msgspec.to_builtins(changes), arrays
