"""Running an observer over frames, and reading what it said."""

from dataclasses import dataclass
from functools import cache

from livegrain.bursts import Burst
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.observer import Observer
from livegrain.messages import FaceStatus, Poses, Stamp, Wants
from livegrain.training.recipe import make_recipe

SPEC = make_recipe().capture
NO_EXTRAS = Wants()
detector = cache(FaceDetector)


def observer():
    return Observer(SPEC, detector(), Stamp("test"))


@dataclass
class Seen:
    everything: list

    def of(self, kind):
        return [seen for seen in self.everything if isinstance(seen, kind)]

    @property
    def bursts(self):
        return self.of(Burst)

    @property
    def poses(self):
        return [pose for batch in self.of(Poses) for pose in batch.poses]

    @property
    def windows(self):
        """The later burst of each."""
        places = {(burst.stamp.epoch, burst.index + 1) for burst in self.bursts}
        return [burst for burst in self.bursts if (burst.stamp.epoch, burst.index) in places]

    @property
    def problems(self):
        """When each was first reported."""
        return {s.problem: s.stamp.at_s for s in reversed(self.of(FaceStatus)) if s.problem}

    @property
    def breaks(self):
        """The stamp that first carried each."""
        firsts = {seen.stamp.breaks: seen.stamp for seen in reversed(self.everything)}
        return [firsts[count] for count in sorted(firsts) if count]


def watch(frames, wants=NO_EXTRAS, by=None):
    by = by or observer()
    return Seen([seen for frame in frames for seen in by.push(frame, wants)])


def face_box(frame):
    return detector().detect(frame)[0].box
