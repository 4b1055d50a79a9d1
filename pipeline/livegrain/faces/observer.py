"""One session's frames in; bursts, statuses and poses out. Live and offline paths both run it.

- Only frames whose face was followed, and passed every gate, go into a burst.
- The index never goes back, and skips one at every gap, so no window spans one.
- A break, and any problem that outlasts its debounce delay, begins a new epoch.
"""

import math

import numpy as np
from msgspec.structs import replace

from livegrain.bursts import Burst, Observation
from livegrain.faces.box import Box
from livegrain.faces.continuity.breaks import Continuity
from livegrain.faces.continuity.cuts import GAP_S
from livegrain.faces.crop import face_crop, wide_crop
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.match.portrait import frontal_portrait
from livegrain.faces.pose.reader import PoseReader
from livegrain.faces.quality.debounce import ProblemDebouncer
from livegrain.faces.quality.gates import Gates
from livegrain.faces.repeats.repetition import Repetition
from livegrain.faces.schedule import ContextSchedule
from livegrain.faces.source import SourceMonitor
from livegrain.faces.thumbnail import Thumbnail
from livegrain.faces.track.tracker import Track, Tracker
from livegrain.messages import FaceStatus, Image, Poses, Problem, Stamp, Wants
from livegrain.spec import CaptureSpec
from livegrain.video import Frame
from livegrain.video.sampler import Sampler

_NO_EXTRAS = Wants()
_REMINDER_S = 1.0


class Observer:
    """`origin` gives the session, connection, epoch and count of breaks to start from."""

    def __init__(self, spec: CaptureSpec, detector: FaceDetector, origin: Stamp) -> None:
        self._spec, self._detector, self._stamp = spec, detector, origin
        self._tracker = Tracker(detector, spec.features.fps)
        self._continuity = Continuity()
        self._repetition = Repetition(spec.features.fps)
        self._source = SourceMonitor(spec.features.fps)
        self._gates = Gates(spec.features.fps)
        self._debouncer = ProblemDebouncer(spec.features.fps)
        self._poses = PoseReader(detector.mesh)
        self._sampler = Sampler(spec.features.fps)
        self._said_s = -math.inf
        self._last_cropped: Thumbnail | None = None
        self._crops: list[Image] = []
        self._index = self._first_index = 0
        self._next_index: int | None = None  # the index that would neighbour the last burst
        self._begin_epoch()

    def push(self, frame: Frame, wants: Wants = _NO_EXTRAS) -> list[Observation]:
        """What this frame adds, which for most frames is nothing."""
        if not self._sampler.takes(frame.time_s):
            return []
        now = Thumbnail.of(frame)
        track = self._tracker.follow(now, wants.other_faces)
        broke = self._continuity.check(now, track)
        self._stamp = replace(
            self._stamp,
            at_s=frame.arrived_s,
            cuts=self._source.check(now, track, broke),
            other_faces=bool(track and track.other_faces),
        )
        if broke:
            self._stamp = replace(self._stamp, breaks=self._stamp.breaks + 1, last_break=broke)
            self._repetition.restart()
        crop, problem = self._inspect(now, track, wants)
        seen = self._report(now, problem, broke is not None)
        if not track or crop is None or problem or self._debouncer.shown:
            return seen
        if not self._continuity.followed:
            return seen
        if wants.poses and (poses := self._poses.read(frame, track.box)):
            seen.append(Poses(self._stamp, poses))
        if self._last_cropped and now.seconds_since(self._last_cropped) > GAP_S:
            self._interrupt()
        elif self._continuity.cut:
            self._schedule.interrupted()
        self._last_cropped = now
        self._crops.append(crop)
        if len(self._crops) == self._spec.features.burst_frames:
            seen.append(self._burst(now, track.box, wants))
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
        self._debouncer.update(now, problem, self._index > self._first_index and not broke)
        if broke or (self._debouncer.shown and not shown):
            self._stamp = replace(self._stamp, epoch=self._stamp.epoch + 1)
            self._begin_epoch()
        elif self._debouncer.shown is shown and not (
            shown and now.frame.arrived_s - self._said_s >= _REMINDER_S
        ):
            return []
        self._said_s = now.frame.arrived_s
        return [FaceStatus(self._stamp, self._debouncer.shown)]

    def _begin_epoch(self) -> None:
        self._schedule = ContextSchedule()
        self._interrupt()
        self._first_index = self._index

    def _interrupt(self) -> None:
        self._crops, self._last_cropped = [], None
        self._schedule.interrupted()
        if self._index == self._next_index:
            self._index += 1

    def _burst(self, now: Thumbnail, box: Box, wants: Wants) -> Burst:
        context, schedule = self._spec.context, self._schedule
        wide = portrait = None
        ends_window = self._index == self._next_index
        if context and ends_window and schedule.due(self._index, now.frame, box, wants.context):
            wide = wide_crop(now.frame, box, context)
        if wants.portrait:
            portrait = frontal_portrait(now.frame, box, self._detector.mesh)
        crops, self._crops = np.stack(self._crops), []
        burst = Burst(
            self._stamp, self._index, crops, wide, schedule.index, portrait, schedule.routine
        )
        self._next_index = self._index = self._index + 1
        return burst
