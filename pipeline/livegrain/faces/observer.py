"""One session's frames in; bursts, statuses and poses out. Live and offline paths both run it.

- Only frames whose face was followed, and passed every gate, go into a burst.
- No window spans a gap.
- A break, and any problem that outlasts its debounce delay, begins a new epoch.
"""

import math

from msgspec.structs import replace

from livegrain.bursts import Observation
from livegrain.faces.builder import BurstBuilder
from livegrain.faces.continuity.breaks import Continuity
from livegrain.faces.continuity.cuts import GAP_S
from livegrain.faces.crop import face_crop
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.limits import LIMITS
from livegrain.faces.match.portrait import frontal_portrait
from livegrain.faces.pose.reader import PoseReader
from livegrain.faces.quality.debounce import ProblemDebouncer
from livegrain.faces.quality.gates import Gates
from livegrain.faces.repeats.repetition import Repetition
from livegrain.faces.source import SourceMonitor
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.tracker import Track, Tracker
from livegrain.messages import FaceStatus, Image, Poses, Problem, Stamp, Wants
from livegrain.spec import CaptureSpec
from livegrain.video import Frame
from livegrain.video.bars import BarTrimmer
from livegrain.video.sampler import Sampler

_NO_EXTRAS = Wants()


class Observer:
    """`origin` gives the session, connection, epoch and count of breaks to start from.

    `history` holds the fingerprints of the session's earlier footage, and gains those of this.
    """

    def __init__(
        self,
        spec: CaptureSpec,
        detector: FaceDetector,
        origin: Stamp,
        history: bytearray | None = None,
    ) -> None:
        self._spec, self._detector, self._stamp = spec, detector, origin
        self._tracker = Tracker(detector, spec.features.fps)
        self._continuity = Continuity()
        self._repetition = Repetition(spec.features.fps, history)
        self._source = SourceMonitor(spec.features.fps)
        self._gates = Gates(spec.features.fps)
        self._debouncer = ProblemDebouncer(spec.features.fps)
        self._poses = PoseReader(detector.mesh)
        self._sampler = Sampler(spec.features.fps)
        self._said_s = -math.inf
        self._judged = False
        self._last_cropped: Thumbnail | None = None
        self._bars = BarTrimmer() if spec.trim_bars else None
        self._builder = BurstBuilder(spec)

    def push(self, frame: Frame, wants: Wants = _NO_EXTRAS) -> list[Observation]:
        """What this frame adds, which for most frames is nothing."""
        if not self._sampler.keeps(frame.time_s):
            return []
        frame = self._bars.trim(frame) if self._bars else frame
        now = Thumbnail.of(frame)
        track = self._tracker.follow(now, wants)
        broke = self._continuity.check(now, track, self._judged, wants.poses)
        self._stamp = replace(
            self._stamp,
            at_s=frame.arrived_s,
            cuts=self._source.check(now, track, broke, wants.poses),
            other_faces=bool(track and track.other_faces),
        )
        if broke:
            self._stamp = replace(self._stamp, breaks=self._stamp.breaks + 1, last_break=broke)
            self._repetition.restart()
            self._judged = False
        elif self._continuity.unusual:
            self._builder.suspect()
        crop, problem = self._inspect(now, track, wants)
        seen = self._report(now, problem, broke is not None)
        if not track or crop is None or problem or self._debouncer.shown:
            return seen
        if not (followed := self._continuity.followed):
            return seen
        if wants.poses and (poses := self._poses.read(frame, track.box, wants.resting)):
            seen.append(Poses(self._stamp, poses))
        if self._last_cropped and now.seconds_since(self._last_cropped) > GAP_S:
            self._builder.interrupt()
        self._last_cropped = now
        burst = self._builder.add(
            self._stamp, frame, track.box, crop, followed.texture, wants.context
        )
        if burst:
            self._judged = True
            if wants.portrait:
                portrait = frontal_portrait(frame, track.box, self._detector.mesh)
                burst = replace(burst, portrait=portrait)
            seen.append(burst)
        return seen

    def _inspect(
        self, now: Thumbnail, track: Track | None, wants: Wants
    ) -> tuple[Image | None, Problem | None]:
        repeated = self._repetition.check(now, track.box if track else None)
        if not track:
            return None, self._gates.absence(now)
        crop = face_crop(now.frame, track.box, self._spec.features.crop_px)
        return crop, self._gates.check(now, track, crop, wants) or repeated

    def _report(self, now: Thumbnail, problem: Problem | None, broke: bool) -> list[Observation]:
        shown = self._debouncer.shown
        self._debouncer.update(now, problem, self._builder.has_sent and not broke)
        if broke or (self._debouncer.shown and not shown):
            self._stamp = replace(self._stamp, epoch=self._stamp.epoch + 1)
            self._builder.begin_epoch()
        elif self._debouncer.shown is shown and not (
            shown and now.frame.arrived_s - self._said_s >= LIMITS.reminder_s
        ):
            return []
        self._said_s = now.frame.arrived_s
        return [FaceStatus(self._stamp, self._debouncer.shown)]
