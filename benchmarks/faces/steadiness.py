"""The observer's cost and its pictures, a hand across the face, and a swap to an attack."""

import math
import statistics
import time

import cv2

from benchmarks.faces.corpus import arguments, frames_of, name, report
from livegrain.analysis.recordings import analyze_frames
from livegrain.messages import State
from livegrain.models.model import load_model
from livegrain.video import Frame
from testbed.effects import covered
from testbed.footage import back_and_forth, fitted, joined
from testbed.watching import face_box, watch

EVENT_S = 5.0


def costs(clips):
    for each in clips:
        frames = frames_of(each, 20)
        watch(frames[:8])
        started_s = time.process_time()
        bursts = watch(frames).bursts
        cost_ms = 1000 * (time.process_time() - started_s) / frames[-1].time_s
        wide = sum(bool(burst.pictures) for burst in bursts[4:])
        seconds = bursts[-1].stamp.at_s - bursts[3].stamp.at_s
        changed = sum(burst.changed for burst in bursts)
        print(
            f"{name(each)}: {cost_ms:.1f} ms of CPU and {wide / seconds:.2f} bursts with pictures "
            f"a second; {changed} of {len(bursts)} bursts depart from the baseline"
        )


def live_until_s(frames, model) -> float | None:
    """When `live` first ends after the event. None if the state was not `live` at the event."""
    spans = [span for span in analyze_frames(frames, model).timeline if span.end_s > EVENT_S - 0.1]
    if spans[0].state is not State.LIVE:
        return None
    return next((span.start_s for span in spans if span.state is not State.LIVE), math.inf)


def hands(clips, model):
    for label, seconds, travel in (("sweeps across in 0.6 s", 0.6, 2.4), ("rests for 1 s", 1, 0)):
        steady = {}
        for each in clips:
            frames = frames_of(each, EVENT_S + 5)
            if live_until_s(frames, model) != math.inf:
                continue
            box = face_box(next(frame for frame in frames if frame.time_s >= EVENT_S))
            phases = [(frame.time_s - EVENT_S) / seconds for frame in frames]
            footage = [
                covered(frame, box, travel * (phase - 0.5)) if 0 <= phase < 1 else frame
                for frame, phase in zip(frames, phases, strict=True)
            ]
            spans = analyze_frames(footage, model).timeline
            steady[name(each)] = all(s.authenticated for s in spans if s.end_s > EVENT_S)
        report(f"a drawn hand {label}, authenticated throughout", steady, False)


def faded(last, frames, seconds):
    for frame in frames:
        share = min(frame.time_s / seconds, 1.0) if seconds else 1.0
        mixed = cv2.addWeighted(frame.rgb(), share, last.rgb(), 1 - share, 0)
        yield frame if share == 1 else Frame.from_rgb(mixed, frame.time_s)


def swaps(clips, model):
    """Each attack that is caught alone follows a live clip of its site: the same person, if any."""
    delays_s = {0: {}, 1: {}}
    for attack in (each for each in clips if not each.is_live):
        lives = [each for each in clips if each.is_live and each.site == attack.site]
        if not lives or analyze_frames(after := frames_of(attack, 5), model).verdict != "spoof":
            continue
        live = max(lives, key=lambda each: each.subject == attack.subject)
        before = list(back_and_forth(frames_of(live), EVENT_S))
        after = [fitted(f, before[0].width, before[0].height) for f in back_and_forth(after, 4.5)]
        for fade_s, delays in delays_s.items():
            until_s = live_until_s(joined(before, faded(before[-1], after, fade_s)), model)
            if until_s is not None:
                delays[name(attack)] = until_s - EVENT_S
    for fade_s, delays in delays_s.items():
        in_time = {case: delay_s <= 3 for case, delay_s in delays.items()}
        report(f"a swap with a fade of {fade_s} s lost live within 3 s", in_time, False)
        print(
            f"  median {statistics.median(delays.values()):.1f}, most {max(delays.values()):.1f} s"
        )


def main() -> None:
    args = arguments(__doc__, model="default", parts="cost,hands,swaps")
    if "cost" in args.parts:
        costs(args.long)
    if "hands" in args.parts:
        hands(args.long, load_model(args.model))
    if "swaps" in args.parts:
        swaps(args.short, load_model(args.model))


if __name__ == "__main__":
    main()
