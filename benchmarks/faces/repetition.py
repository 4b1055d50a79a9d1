"""Frozen pictures and loops made from the long takes, and the takes themselves."""

import itertools
import math

from benchmarks.faces.corpus import arguments, frames_of, name, report
from livegrain.messages import FaceStatus, Problem
from livegrain.video.codec import through_codec
from testbed.effects import noisy
from testbed.footage import back_and_forth, clip, frozen, joined, looped, period_s
from testbed.watching import observer, watch

REPEATS = {Problem.FROZEN, Problem.LOOPING}
CHANNELS = {
    "clean": lambda frames: frames,
    "noise and VP8": lambda frames: through_codec(noisy(frames, 3), "vp8"),
}


def stopped_at_s(frames) -> float:
    watching = observer()
    for seen in itertools.chain.from_iterable(map(watching.push, frames)):
        if isinstance(seen, FaceStatus) and seen.problem in REPEATS:
            return seen.stamp.at_s
    return math.inf


def main() -> None:
    args = arguments(__doc__)
    false_alarms, total_s = {}, 0.0
    for each in args.long:
        frames = frames_of(each)
        total_s += (seconds := 2 * frames[-1].time_s + 12)
        problems = watch(through_codec(back_and_forth(frames, seconds), "vp8")).problems
        false_alarms[name(each)] = REPEATS & set(problems)
    report(f"takes stopped in {total_s:.0f} s forwards and backwards", false_alarms, True)
    for label, channel in CHANNELS.items():
        delays_s = {}
        for each in args.long:
            frames = frames_of(each, 3)
            footage = joined(frames, frozen(frames[-1], 6))
            delays_s[name(each)] = stopped_at_s(channel(footage)) - frames[-1].time_s
        report(f"frozen, {label}, within 5 s", {n: 0 < s <= 5 for n, s in delays_s.items()}, False)
        print(f"  slowest: {max(delays_s.values()):.1f} s")
        for loop_s in (1, 3, 10):
            passes = {}
            for each in args.long:
                # At the take's own rate, so that sampling falls differently on each pass.
                frames = clip(each.path, 4, loop_s)
                length_s = len(frames) * period_s(frames)
                passes[name(each)] = (
                    stopped_at_s(channel(looped(frames, 3 * loop_s + 5))) / length_s
                )
            caught = {case: count <= 3 for case, count in passes.items()}
            report(f"{loop_s} s loop, {label}, by the third pass", caught, False)
            print(f"  slowest: {max(passes.values()):.1f} passes")


if __name__ == "__main__":
    main()
