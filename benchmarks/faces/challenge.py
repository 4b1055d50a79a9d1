"""The challenge against real movements played to its prompts, recordings, and warped stills."""

import itertools
import random
import statistics
from collections import Counter
from functools import cache

import numpy as np
from joblib import Memory

from benchmarks.faces.corpus import STEP_S, arguments, frames_of, name, one_per_person, report
from benchmarks.faces.movements import PEAK_FRAMES, WHOLE, measures_of, movements_in
from livegrain.messages import Pose, Wants
from livegrain.session import challenge
from livegrain.session.moves import TURNS
from testbed.effects import shifted, wandering
from testbed.footage import at
from testbed.warps import held
from testbed.watching import face_box, observer, watch

POSES = Wants(poses=True)
# The limits in `session.moves` were chosen on these sites' movements, and on no others.
TUNING_SITES = {"s01", "s03", "s09", "s12", "s13", "s29", "s31", "s32"}
DRAWS = list(itertools.product(challenge.SEQUENCES, range(challenge.MOMENTS)))


class Person:
    """Plays a real movement for each prompt, on top of real footage of someone holding still.

    It sees each prompt a frame late, and reacts after 0.3 to 1.5 s.
    It comes back from a move by playing it backwards. With `in_turn` that is finished before the
    next move begins; otherwise the two overlap, unless both are turns.
    """

    def __init__(self, own, rng, in_turn):
        self._own, self._rng, self._in_turn = own, rng, in_turn
        hold = own["hold"].changes
        self._hold = itertools.cycle([*hold, *hold[-2:0:-1]])
        self._rest = np.zeros(4)
        self._step = self._wait = 0
        self._asked = self._making = None
        self._out, self._back = [], []

    def changes(self, prompt):
        if prompt.step != self._step:
            self._step, self._asked = prompt.step, self._own[prompt.action]
            self._wait = round(self._rng.uniform(0.3, 1.5) / STEP_S)
        if not self._making and not self._out:
            held = next(self._hold)
            self._rest = self._rest if np.isnan(held[0]) else held
        if self._step and self._wait == 0:
            last, self._making = self._making, self._asked
            self._back, self._out = self._out[: len(last.changes) - PEAK_FRAMES] if last else [], []
            self._back_first = self._in_turn or (
                last and {last.move, self._making.move} == {*TURNS}
            )
        self._wait -= 1
        returning = self._back.pop() if self._back else 0
        if not self._making or (self._back and self._back_first):
            return self._rest + returning
        path = self._making.changes
        self._out.append(path[min(len(self._out), len(path) - 1)])
        return self._rest + returning + self._out[-1]


def perform(attempt, own, rng, in_turn=False):
    """One try: its outcome, when the first move was asked for, when it ended, and its poses."""
    person, first_s, poses = Person(own, rng, in_turn), None, []
    now_s = 0.0
    while not attempt.outcome:
        now_s += STEP_S
        prompt = attempt.prompt(now_s)
        first_s = first_s or (attempt.prompted_s if prompt.step else None)
        if own[prompt.action].broke:
            return "break", first_s, now_s, poses
        yaw, pitch, size, mouth = person.changes(prompt).tolist()
        seen = [] if np.isnan(yaw) else [Pose(now_s, yaw, pitch, float(np.exp(size)), mouth)]
        poses += seen
        attempt = challenge.advance(attempt, seen, now_s)
    return attempt.outcome, first_s, now_s, poses


def someone(library, rng):
    """One person makes each move in their own way on every try, so their failures repeat."""
    return {move: rng.choice(found) for move, found in library.items()}


def honest(label, movements, people):
    library = {move: [m for m in movements if m.move == move] for move in (*WHOLE, "hold")}
    print(
        f"{label}:",
        {m: f"{len(v)} at {len({e.site for e in v})} sites" for m, v in library.items()},
    )
    for in_turn in (False, True):
        rng, first, within_three, times_s, reasons = random.Random(0), {}, {}, [], Counter()
        for person in range(people):
            own = someone(library, rng)
            tries = [perform(challenge.draw(rng, 0.0), own, rng, in_turn) for _ in range(3)]
            first[person] = tries[0][0] == "passed"
            within_three[person] = any(outcome == "passed" for outcome, *_ in tries)
            reasons[tries[0][0]] += 1
            times_s += [(end_s - first_s, end_s) for _, first_s, end_s, _ in tries[: first[person]]]
        print("  coming back", "before" if in_turn else "during", "the next move:", dict(reasons))
        report("    passed at the first try", first)
        report("    passed within three", within_three)
        moving_s, whole_s = map(statistics.median, zip(*times_s, strict=True))
        print(f"    median {moving_s:.2f} s from the first move's prompt, {whole_s:.2f} s in all")
    return library


def draws_passed(poses, start_s=0.0) -> int:
    passed = 0
    for moves, moment in DRAWS:
        attempt = challenge.Attempt(moves, moment, 0.0, start_s)
        for pose in poses:
            if pose.at_s > start_s and not attempt.outcome:
                attempt = challenge.advance(attempt, [pose], pose.at_s)
        passed += attempt.outcome == "passed"
    return passed


def recordings(clips, library):
    counts = []
    for each in clips:
        poses = watch(frames_of(each), POSES).poses
        counts += [draws_passed(poses, start_s) for start_s in range(0, int(poses[-1].at_s) - 8, 2)]
    print(f"long recordings: {sum(counts)} passes in {len(counts)} starts x {len(DRAWS)} draws")
    rng = random.Random(1)
    made = (perform(challenge.draw(rng, 0.0), someone(library, rng), rng) for _ in range(100))
    best = max(draws_passed(poses) for outcome, *_, poses in made if outcome == "passed")
    print(
        f"a recording of a pass, started at the best moment: at most {best} of {len(DRAWS)} draws"
    )


WARPS = {
    "tilted": {},
    "sheared": {"shear": 0.4},
    "sheared back": {"shear": -0.4},
    "slid": {"slide": 0.8},
    "bent": {"bend": 1.0},
    "bent hard": {"bend": 1.8},
}


def steered_still(frame, warp, moves):
    """How many of `moves` a still makes, moved as far as a hand could to follow each prompt."""
    box, bend = face_box(frame), warp.get("bend", 0.0)

    @cache
    def picture(move, tenths):
        share, side = tenths / 10, {"left": 1, "right": -1}.get(move, 0)
        along = {key: side * share * value for key, value in warp.items() if key != "bend"}
        tilt = {
            "pitch_deg": 50 * share * (move == "up"),
            "zoom": 1 + 0.4 * share * (move == "nearer"),
        }
        return held(frame, box, 55 * side * share, bend=bend, **along, **tilt)

    attempt, watching, sway = challenge.Attempt(moves, 0, 0.0, 0.0), observer(), wandering()
    move, tenths, now_s = "hold", 0, 0.0
    while not attempt.outcome:
        now_s += STEP_S
        asked = attempt.prompt(now_s).action
        tenths = min(tenths + (asked != "hold"), 10) if asked == move else max(tenths - 2, 0)
        move = move if tenths else asked
        shown = at(shifted(picture(move, tenths), *next(sway)), now_s)
        attempt = challenge.advance(attempt, watch([shown], POSES, watching).poses, now_s)
    return attempt.done + (attempt.outcome == "passed")


def stills(clips):
    """The stills get the easiest draws, which are those that leave out the mouth."""
    easiest = [(a, "nearer", b) for a, b in itertools.permutations((*TURNS, "up"), 2) if a != "up"]
    for kind, warp in WARPS.items():
        made = {
            f"{name(each)}:{moves}": steered_still(frames_of(each, 0.1)[0], warp, moves)
            for each, moves in zip(clips, itertools.cycle(easiest))
        }
        report(f"{kind} stills that made the first turn", made)
        passed = {case: count == challenge.STEPS for case, count in made.items()}
        report(f"{kind} stills that passed", passed, True)


def main() -> None:
    args = arguments(__doc__, people=2000, parts="honest,recordings,stills", cache="")
    long = args.long + args.more_long
    # A site's short clips are cut from its long recordings, where it has any.
    short = [c for c in args.live + args.more if c.site not in {"s33", "s53", "s54"}]
    if "honest" in args.parts:
        cached = Memory(args.cache or None, verbose=0).cache
        found = [m for c in long + short for m in cached(movements_in)(c, cached(measures_of)(c))]
        library = honest("tuning sites", [m for m in found if m.site in TUNING_SITES], args.people)
        if "tuning" not in args.parts:
            honest("other sites", [m for m in found if m.site not in TUNING_SITES], args.people)
        if "recordings" in args.parts:
            recordings(long, library)
    if "stills" in args.parts:
        stills(one_per_person(args.live + args.more))


if __name__ == "__main__":
    main()
