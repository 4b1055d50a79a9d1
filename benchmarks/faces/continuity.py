"""Breaks when two people's clips are joined, and when one person's footage is left alone."""

import copy
import itertools
import random

import numpy as np

from benchmarks.faces.corpus import STEP_S, arguments, frames_of, name, report
from livegrain.video import Frame
from livegrain.video.codec import through_codec
from testbed.effects import shifted
from testbed.footage import at, back_and_forth, fitted, frozen
from testbed.watching import detector, observer, watch

LIMIT_S = 2.0
JOINS = {
    "no gap": {},
    "no gap, then a nudge": {"nudge": 0.04},
    "1 s without frames": {"gap_s": 1.0},
    "1 s of black": {"gap_s": 1.0, "black": True},
}


def breaks_in_time(state, last, before, second, gap_s=0.0, black=False, nudge=0.0) -> bool:
    """`state` has watched the first clip up to its `last` frame, and counted `before` breaks."""
    resumed = copy.deepcopy(
        state, {id(detector()): detector(), id(detector().mesh): detector().mesh}
    )
    dark = Frame.from_rgb(np.zeros((last.height, last.width, 3), np.uint8)) if black else None
    filler = frozen(dark, gap_s) if dark else ()
    if nudge:  # a share of the width, which makes the cut look like the start of a movement
        second = [second[0], *(shifted(f, nudge * f.width, 0) for f in second[1:])]
    arriving = (at(fitted(f, last.width, last.height), f.time_s + gap_s) for f in second)
    for frame in itertools.chain(filler, arriving):
        if frame.time_s + STEP_S > LIMIT_S:
            break
        seen = resumed.push(at(frame, last.time_s + STEP_S + frame.time_s))
        if any(each.stamp.breaks > before for each in seen):
            return True
    return False


def main() -> None:
    args = arguments(__doc__, others=300, codec="none")

    def received(each):
        frames = frames_of(each)
        return frames if args.codec == "none" else list(through_codec(frames, args.codec))

    states, broke = {}, {}
    for each in args.live:
        state, frames = observer(), received(each)
        broke[name(each)] = watch(frames, by=state).breaks
        states[each] = (state, frames[-1], len(broke[name(each)]))
    report("short live clips with a break", broke, True)
    report("long takes with a break", {name(c): watch(received(c)).breaks for c in args.long}, True)

    stalls = {}
    for each in args.long:
        frames = frames_of(each)
        for start_s in range(0, int(frames[-1].time_s) - 3, 4):
            stalled = [f for f in frames if int(f.time_s) - start_s in (0, 2, 3)]
            stalls[f"{name(each)}@{start_s}"] = watch(stalled).breaks
    report("1 s stalls in the long takes with a break", stalls)

    pairs = [(a, b) for b in args.live for a in args.live if a.subject != b.subject]
    across = [(a, b) for a, b in pairs if a.site != b.site]
    chosen = set(random.Random(0).sample(across, min(args.others, len(across))))
    results = {(join, same): {} for join in JOINS for same in (True, False)}
    for b, group in itertools.groupby(pairs, lambda pair: pair[1]):
        second = list(back_and_forth(received(b), LIMIT_S))
        for a, _ in group:
            if a.site == b.site or (a, b) in chosen:
                for join, how in JOINS.items():
                    caught = breaks_in_time(*states[a], second, **how)
                    results[join, a.site == b.site][f"{name(a)}+{name(b)}"] = caught
    for (join, same), caught in results.items():
        report(f"{join}, {'one site' if same else 'two sites'}: break within 2 s", caught, False)


if __name__ == "__main__":
    main()
