"""Frozen pictures, loops and repeats made from long live clips, and the clips themselves."""

import itertools
import math
import statistics
import time

import numpy as np

from benchmarks.faces.corpus import arguments, frames_of, name, report
from livegrain.faces.repeats.history import History
from livegrain.faces.repeats.limits import LIMITS
from livegrain.faces.repeats.search import VALUES
from livegrain.faces.thumbnail import Thumbnail
from livegrain.messages import FaceStatus, Problem
from livegrain.spec import SERVING_FPS
from livegrain.training.data import load_clips
from livegrain.video import read_frames
from livegrain.video.codec import through_codec
from testbed.effects import noisy
from testbed.footage import at, clip, fitted, frozen, joined, looped, period_s
from testbed.watching import face_box, observer

REPEATS = {Problem.FROZEN, Problem.LOOPING}
CHANNELS = {
    "H.264": lambda frames: through_codec(frames, "h264"),
    "noise and VP8": lambda frames: through_codec(noisy(frames, 3), "vp8"),
}
REPEAT_S = 12


def stopped_at_s(frames) -> float:
    watching = observer()
    for seen in itertools.chain.from_iterable(map(watching.push, frames)):
        if isinstance(seen, FaceStatus) and seen.problem in REPEATS:
            return seen.stamp.at_s
    return math.inf


def unrepeated(clips, label, channel) -> None:
    """One session for all the clips, so that each is also searched for in the others."""
    times_s = []

    def frames():
        for frame in joined(*(read_frames(each.path) for each in clips)):
            times_s.append(frame.time_s)
            yield fitted(frame, 640, 480)

    stopped_s = stopped_at_s(channel(frames()))
    outcome = "never stopped" if math.isinf(stopped_s) else "STOPPED"
    print(f"unrepeated, {label}: {outcome} in {times_s[-1]:.0f} s", flush=True)


def frozen_pictures(clips, label, channel) -> None:
    delays_s = {}
    for each in clips:
        frames = frames_of(each, 3)
        footage = joined(frames, frozen(frames[-1], 6))
        delays_s[name(each)] = stopped_at_s(channel(footage)) - frames[-1].time_s
    _report(f"frozen, {label}", delays_s, 5, "s")


def loops(clips, label, channel) -> None:
    for loop_s in (1, 3, 10):
        passes = {}
        for each in clips:
            # At the clip's own rate, so that sampling falls differently on each pass.
            frames = clip(each.path, 4, loop_s)
            length_s = len(frames) * period_s(frames)
            passes[name(each)] = stopped_at_s(channel(looped(frames, 3 * loop_s + 5))) / length_s
        _report(f"{loop_s} s loop, {label}", passes, 3, "passes")


def repeats(clips, label, channel) -> None:
    """The whole clip, and then a part from near its start."""
    delays_s = {"forwards": {}, "backwards": {}}
    for each in clips:
        part = clip(each.path, 1.06, REPEAT_S)
        backwards = [at(frame, part[-1].time_s - frame.time_s) for frame in reversed(part)]
        end_s = max(frame.time_s for frame in read_frames(each.path))
        for direction, again in (("forwards", part), ("backwards", backwards)):
            stopped_s = stopped_at_s(channel(joined(read_frames(each.path), again)))
            delays_s[direction][name(each)] = stopped_s - end_s
    for direction, found in delays_s.items():
        _report(f"a repeat {direction}, {label}", found, 10, "s")


def _report(measure: str, delays: dict, limit: float, unit: str) -> None:
    in_time = {case: 0 < delay <= limit for case, delay in delays.items()}
    report(f"{measure}, within {limit} {unit}", in_time, False)
    median, slowest = statistics.median(delays.values()), max(delays.values())
    print(f"  median {median:.1f}, slowest {slowest:.1f} {unit}")


def cost(each) -> None:
    """With random fingerprints standing in for the hours that went before."""
    shown = [Thumbnail.of(frame) for frame in frames_of(each)]
    box = face_box(shown[len(shown) // 2].frame)
    for hours in (0, 1, 8, 24):
        history, steps = History(SERVING_FPS), round(hours * 3600 / LIMITS.step_s)
        history.remember(np.random.default_rng(0).integers(-30, 30, (steps, VALUES), np.int8))
        started_s = time.thread_time()
        for now in shown:
            history.check(now, box)
        frame_ms = 1000 * (time.thread_time() - started_s) / len(shown)
        print(f"the search after {hours} h: {frame_ms:.2f} ms a frame")


def main() -> None:
    args = arguments(__doc__, manifest="long/manifest.csv")
    clips = load_clips([args.corpus / args.manifest])
    cost(clips[0])
    for measure in (unrepeated, repeats, frozen_pictures, loops):
        for label, channel in CHANNELS.items():
            measure(clips, label, channel)


if __name__ == "__main__":
    main()
