"""The three stages in one call: frames in, and a session's verdict kept up to date."""

from livegrain.analysis.playback import OfflineSession
from livegrain.bursts import CropBurst, Measured, VectorBurst
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.match.matcher import Matcher, match_burst
from livegrain.faces.observer import Observer
from livegrain.features.frame import vector_burst
from livegrain.models.model import Model
from livegrain.models.scoring import SessionScorer
from livegrain.video import Frame


class OfflinePipeline:
    """It keeps no frame."""

    def __init__(
        self,
        offline: OfflineSession,
        model: Model,
        detector: FaceDetector,
        matcher: Matcher | None = None,
    ) -> None:
        self._offline, self._matcher = offline, matcher
        self._capture = model.bundle.info.capture
        self._observer = Observer(self._capture, detector, offline.origin)
        self._scorer = SessionScorer(model)
        self._wants = offline.wants

    def push(self, frame: Frame) -> None:
        self._offline.flow(frame.arrived_s)
        for seen in self._observer.push(frame, self._wants):
            self.judge(
                vector_burst(seen, self._capture.features) if isinstance(seen, CropBurst) else seen
            )

    def judge(self, seen: Measured) -> None:
        offline = self._offline
        if not isinstance(seen, VectorBurst):
            offline.apply(seen)
        else:
            offline.apply(self._scorer.score(seen, offline.authenticated))
            if self._matcher and seen.portrait is not None:
                offline.apply(match_burst(self._matcher, seen, offline.session.identity))
        self._wants = offline.wants
