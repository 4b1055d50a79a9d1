"""Face matching with SFace (Zhong et al. 2021), run by OpenCV."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from livegrain.bursts import Burst
from livegrain.messages import Floats, Image, MatchOutcome, Stamp
from livegrain.models.hub import fetch, on_disk
from livegrain.session.events import Compared, Enrol
from livegrain.session.identity import Identity

REPO = "opencv/face_recognition_sface"
FULL_FILE = "face_recognition_sface_2021dec.onnx"
INT8_FILE = "face_recognition_sface_2021dec_int8bq.onnx"
SHA256 = {
    FULL_FILE: "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
    INT8_FILE: "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
}

SAME_COSINE = 0.45
RETURNING_COSINE = 0.50  # after a break, which is when a stranger would come
DIFFERENT_COSINE = 0.30
_SEEN_COSINE = 0.8  # a portrait this like one of the views adds nothing to them


class Matcher:
    """Raises SetupError if the model cannot be had. `folder` may hold either of its two builds."""

    def __init__(self, folder: Path | None = None) -> None:
        int8_only = folder and (folder / INT8_FILE).exists() and not (folder / FULL_FILE).exists()
        name = INT8_FILE if int8_only else FULL_FILE
        self._model = cv2.FaceRecognizerSF.create(str(fetch(REPO, name, SHA256[name], folder)), "")

    def embed(self, portrait: Image) -> Floats:
        """From an aligned uint8 RGB (112, 112, 3) face to a unit vector, float32 (128,)."""
        vector = self._model.feature(cv2.cvtColor(portrait, cv2.COLOR_RGB2BGR)).ravel()
        return np.asarray(vector / np.linalg.norm(vector), np.float32)

    def template(self, portrait: Image) -> bytes:
        """The embedding in a byte for each value, which changes a cosine by under 0.01."""
        return _pack(self.embed(portrait))


def is_downloaded() -> bool:
    return on_disk(REPO, FULL_FILE, None)


def likeness(templates: Sequence[bytes], embedding: Floats) -> float:
    """The cosine to the mean of the person's views. Unlike the best single view, a mean gives a
    stranger no more chances as views are added."""
    mean = np.mean([_unpack(template) for template in templates], axis=0)
    return float(mean @ embedding / np.linalg.norm(mean))


def compare(templates: Sequence[bytes], embedding: Floats, returning: bool = False) -> MatchOutcome:
    """`unsure` neither grants nor accuses: the next portrait is tried."""
    cosine = likeness(templates, embedding)
    if cosine >= (RETURNING_COSINE if returning else SAME_COSINE):
        return "same"
    return "different" if cosine < DIFFERENT_COSINE else "unsure"


def match_burst(matcher: Matcher, burst: Burst, identity: Identity) -> Enrol | Compared:
    """Compares the burst's portrait with the session's templates, or offers it as one."""
    assert burst.portrait is not None
    return match_embedding(matcher.embed(burst.portrait), burst.stamp, identity)


def match_embedding(embedding: Floats, stamp: Stamp, identity: Identity) -> Enrol | Compared:
    templates = identity.templates
    if identity.enrolling or not templates:
        return Enrol(stamp, _pack(embedding))
    outcome = compare(templates, embedding, identity.matched_live and not identity.followed)
    cosines = [likeness([template], embedding) for template in templates]
    # A view must match the enrolled face itself, or a chain of views could lead to someone else.
    new = outcome == "same" and cosines[0] >= SAME_COSINE and max(cosines) < _SEEN_COSINE
    return Compared(stamp, outcome, _pack(embedding) if new else None)


def _pack(embedding: Floats) -> bytes:
    return bytes(np.round(127 * embedding / np.abs(embedding).max()).astype(np.int8))


def _unpack(template: bytes) -> Floats:
    values = np.frombuffer(template, np.int8).astype(np.float32)
    return np.asarray(values / np.linalg.norm(values), np.float32)
