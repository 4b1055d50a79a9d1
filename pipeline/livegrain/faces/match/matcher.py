"""Face matching with SFace (Zhong et al. 2021), run by OpenCV."""

from pathlib import Path

import cv2
import numpy as np

from livegrain.bursts import Burst
from livegrain.messages import Floats, Image, MatchOutcome
from livegrain.models.hub import fetch
from livegrain.session.events import Compared, Enrol

REPO = "opencv/face_recognition_sface"
FULL_FILE = "face_recognition_sface_2021dec.onnx"
INT8_FILE = "face_recognition_sface_2021dec_int8bq.onnx"
SHA256 = {
    FULL_FILE: "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
    INT8_FILE: "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
}

SAME_COSINE = 0.45
DIFFERENT_COSINE = 0.30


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


def compare(template: Floats, embedding: Floats) -> MatchOutcome:
    """`unsure` neither grants nor accuses: the next portrait is tried."""
    cosine = float(template @ embedding)
    if cosine >= SAME_COSINE:
        return "same"
    return "different" if cosine < DIFFERENT_COSINE else "unsure"


def match_burst(matcher: Matcher, burst: Burst, template: bytes | None) -> Enrol | Compared:
    """Compares the burst's portrait with the session's template, or offers it as the first."""
    assert burst.portrait is not None
    embedding = matcher.embed(burst.portrait)
    if template is None:
        return Enrol(burst.stamp, embedding.tobytes())
    return Compared(burst.stamp, compare(np.frombuffer(template, np.float32), embedding))
