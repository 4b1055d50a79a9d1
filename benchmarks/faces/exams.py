"""How much of an exam an honest person is authenticated for, under each policy.

The sessions are passive and match the first face. Every frame goes through VP8.
"""

from collections import Counter
from itertools import pairwise
from pathlib import Path

from benchmarks.faces.corpus import STEP_S, arguments, frames_of, name
from benchmarks.faces.sittings import sitting
from livegrain.analysis.pipeline import OfflinePipeline
from livegrain.analysis.playback import OfflineSession
from livegrain.faces.match.matcher import Matcher
from livegrain.messages import State
from livegrain.models.model import load_model
from livegrain.session.policy import PRESETS
from livegrain.session.record import Options
from livegrain.session.verdict import verdict
from livegrain.spec import SERVING_FPS
from livegrain.video.codec import Channel
from testbed.footage import fitted
from testbed.watching import detector, face_box

HIDDEN = ("drink", "lean", "writing")  # the face is out of view, or mostly so
ACCUSATIONS = (State.SPOOF, State.DIFFERENT_PERSON)


def in_view(frame) -> bool:
    """The recordings have real absences too."""
    boxes = [face.box for face in detector().scan(frame)]
    return any(min(x, y, frame.width - x, frame.height - y) > side / 3 for x, y, side in boxes)


class Tally:
    def __init__(self):
        self.seconds, self.lost, self.returns_s = Counter(), Counter(), []

    def add(self, policy, log, cuts):
        """`log` has each frame's interruption, its verdict, and whether the face is in view."""
        first = next((n for n, (_, seen, _) in enumerate(log) if seen.authenticated), 0)
        for kind, seen, visible in log[first:]:
            counted = policy.excuses_absence or visible
            self.seconds["counted"] += STEP_S * counted
            self.seconds["authenticated"] += STEP_S * (counted and seen.authenticated)
            if counted and not seen.authenticated:
                self.lost[kind or "between", seen.reasons[0]] += STEP_S
        self.seconds["all"] += STEP_S * len(log)
        self.seconds["cuts"] += cuts
        for number, ((was, before, _), (kind, seen, _)) in enumerate(pairwise(log), 1):
            self.seconds["accusations"] += seen.state in ACCUSATIONS and before.state != seen.state
            if was == "lean" and kind is None:
                back = (n for n, (_, later, _) in enumerate(log[number:]) if later.authenticated)
                self.returns_s.append(STEP_S * next(back, len(log) - number))
        # With no operator here, a lock would last to the end.
        self.seconds["locked"] += not any(seen.authenticated for _, seen, _ in log[-240:])

    def __str__(self):
        total, returns_s = self.seconds, sorted(self.returns_s) or [0]
        lost = ", ".join(f"{' '.join(why)} {s:.1f}" for why, s in self.lost.most_common(8))
        return (
            f"{total['authenticated'] / total['counted']:.2%} of {total['counted'] / 60:.1f} min; "
            f"{total['accusations']} accusations; {total['locked']} locked at the end; "
            f"{total['cuts'] * 3600 / total['all']:.0f} changes of source an hour; authenticated "
            f"{returns_s[len(returns_s) // 2]:.2f} s after a return\n    seconds lost: {lost}"
        )


def main() -> None:
    args = arguments(__doc__, matcher="", seconds=240, policies="exam,standard", only="", seed=0)
    model, matcher = load_model(), Matcher(Path(args.matcher) if args.matcher else None)
    clips, totals = args.long + args.more_long, {p: Tally() for p in args.policies.split(",")}
    for number, each in enumerate(clips):
        if not any(part in name(each) for part in args.only.split(",")):
            continue
        frames = frames_of(each)
        wide = frames[0].width >= frames[0].height
        frames = [fitted(frame, *((640, 480) if wide else (480, 640))) for frame in frames]
        stranger = frames_of(clips[number - 4], 0.2)[0]
        runs, channel = {}, Channel("vp8", SERVING_FPS, None)
        for policy in totals:
            options = Options(match="first_face", policy=PRESETS[policy])
            offline = OfflineSession(model.bundle.info.rule, options)
            runs[policy] = offline, OfflinePipeline(offline, model, detector(), matcher), []
        other, seed = (stranger, face_box(stranger)), 100 * args.seed + number
        for sent, kind in sitting(frames, other, args.seconds, seed):
            for frame in channel.send(sent):
                for offline, pipeline, log in runs.values():
                    pipeline.push(frame)
                    seen = verdict(offline.session, frame.arrived_s)
                    visible = kind not in HIDDEN and (seen.authenticated or in_view(frame))
                    log.append((kind, seen, visible))
        for policy, (offline, _, log) in runs.items():
            own = Tally()
            for tally in (own, totals[policy]):
                tally.add(PRESETS[policy], log, offline.session.cuts)
            print(f"{name(each)} {policy}: {own}", flush=True)
    for policy, tally in totals.items():
        print(f"{policy}: {tally}")


if __name__ == "__main__":
    main()
