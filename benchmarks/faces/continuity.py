"""Breaks when one person's clip is cut to another's or to an attack, and when none is."""

import copy
import random
from collections import defaultdict
from itertools import chain, groupby

import numpy as np

from benchmarks.faces.corpus import arguments, name, report
from livegrain.video import Frame
from livegrain.video.codec import thinned, through_codec
from testbed.effects import shifted
from testbed.footage import at, clip, fitted, frozen
from testbed.watching import detector, observer, watch

LIMIT_S = 1.5
JOINS = {
    "no gap": {},
    "no gap, then a nudge": {"nudge": 0.04},
    "1 s without frames": {"gap_s": 1.0},
    "1 s of black": {"gap_s": 1.0, "black": True},
}


def cloned(state):
    return copy.deepcopy(state, {id(detector()): detector(), id(detector().mesh): detector().mesh})


def first_seen(state, last, second, step_s, gap_s=0.0, black=False, nudge=0.0) -> str | None:
    """`state` has watched up to the frame `last`. What gives `second` away in time, if anything."""
    resumed, noticed = cloned(state), None
    dark = Frame.from_rgb(np.zeros((last.height, last.width, 3), np.uint8))
    filler = frozen(dark, gap_s, 1 / step_s) if black else ()

    def arriving():
        for number, frame in enumerate(second):
            shown = fitted(frame, last.width, last.height)
            if nudge and number:  # it makes the cut look like the start of a movement
                shown = shifted(shown, nudge * shown.width, 0)
            yield at(shown, frame.time_s - second[0].time_s + gap_s)

    for frame in chain(filler, arriving()):
        if frame.time_s + step_s > LIMIT_S + gap_s:
            break
        for seen in resumed.push(at(frame, last.time_s + step_s + frame.time_s)):
            if seen.stamp.breaks:
                return "break"
            noticed = "departure" if getattr(seen, "changed", False) else noticed
    return noticed


def swaps(clips, fps, seed):
    """Every pair from one site, cut at a random frame of each."""
    rng, found = random.Random(seed), defaultdict(dict)
    for _, site in groupby(sorted(clips, key=lambda each: each.site), lambda each: each.site):
        frames = {c: list(through_codec(clip(c.path, fps=fps), "vp8", fps)) for c in site}
        needed = round(LIMIT_S * fps)
        for a, first in frames.items():
            if not a.is_live or len(first) <= needed:
                continue
            state, first = observer(), first[: rng.randint(needed, len(first))]
            seen = watch(first, by=state)
            if seen.breaks or not seen.bursts:
                continue
            for b, second in frames.items():
                if (b.is_live and a.subject == b.subject) or len(second) < needed:
                    continue
                second = second[rng.randint(0, len(second) - needed) :]
                for join, how in JOINS.items():
                    kind = "another person" if b.is_live else "an attack"
                    found[kind, join][f"{name(a)}+{name(b)}"] = first_seen(
                        state, first[-1], second, 1 / fps, **how
                    )
    for (kind, join), noticed in sorted(found.items()):
        broke = {pair: how == "break" for pair, how in noticed.items()}
        report(f"{fps:g} fps, to {kind}, {join}: a break in time", broke, False)
        print("  of the rest, departed from the baseline:", [*noticed.values()].count("departure"))


def unbroken(clips, seed):
    rng, broke = random.Random(seed), defaultdict(dict)
    for each in clips:
        frames = clip(each.path)
        for fps in (5, 6, 8, 15, 30):
            sent = through_codec(frames, "vp8", fps) if fps <= 8 else thinned(frames, fps)
            broke[f"at {fps} fps"][name(each)] = watch(sent).breaks
        broke["with steps of 0.05 to 0.3 s"][name(each)] = watch(uneven(frames, rng)).breaks
        for start_s in range(0, int(frames[-1].time_s) - 4, 5):
            stalled = [f for f in frames if int(f.time_s) - start_s in (0, 1, 3, 4)]
            broke["with a stall of 1 s"][f"{name(each)}@{start_s}"] = watch(stalled).breaks
    for how, outcomes in broke.items():
        report(f"unbroken footage {how}: a break", outcomes, True)


def uneven(frames, rng):
    due_s = 0.0
    for frame in frames:
        if frame.time_s >= due_s:
            due_s = frame.time_s + rng.uniform(0.05, 0.3)
            yield frame


def main() -> None:
    args = arguments(__doc__, parts="long,short,swaps", fps="8,5", seed=0)
    for part, clips in (("long", args.long), ("short", args.live)):
        if part in args.parts:
            print(f"The {part} live clips")
            unbroken(clips, args.seed)
    for fps in args.fps.split(",") if "swaps" in args.parts else ():
        swaps(args.short, float(fps), args.seed)


if __name__ == "__main__":
    main()
