"""Whether the models are on disk, and load."""

from collections.abc import Iterator

from livegrain.errors import SetupError
from livegrain.faces.match.matcher import Matcher
from livegrain.models.model import load_model
from livegrain_workers.doctor.finding import Finding
from livegrain_workers.settings import Settings


def liveness_model(settings: Settings) -> Iterator[Finding]:
    try:
        model = load_model(settings.model, settings.backbone_dir)
    except SetupError:
        if settings.backbone_dir:
            raise
        yield Finding("FAIL", "its backbone is missing or damaged; run `livegrain prepare`")
    else:
        yield Finding("ok", f"{model.bundle.version} loads")


def face_matcher(settings: Settings) -> Iterator[Finding]:
    try:
        Matcher(settings.matcher_dir)
    except SetupError:
        if settings.matcher_dir:
            raise
        yield Finding(
            "warn", "not on disk, so sessions match no faces; run `livegrain prepare --matcher`"
        )
    else:
        yield Finding("ok", "loads")
