"""Face matching between live clips. The first portrait of one is the template for another."""

import itertools
import statistics
from pathlib import Path

from benchmarks.faces.corpus import arguments, frames_of, name, report
from livegrain.faces.match.matcher import Matcher, compare
from livegrain.messages import Wants
from livegrain.video.codec import through_codec
from testbed.watching import watch


def first_decision(template, embeddings) -> str:
    """As in a session, which asks for another portrait for as long as it is unsure."""
    outcomes = (compare(template, embedding) for embedding in embeddings)
    return next((outcome for outcome in outcomes if outcome != "unsure"), "unsure")


def main() -> None:
    args = arguments(__doc__, matcher="")
    matcher = Matcher(Path(args.matcher) if args.matcher else None)
    faces = {}
    for each in args.live:
        bursts = watch(through_codec(frames_of(each, 5), "vp8"), Wants(portrait=True)).bursts
        faces[each] = [matcher.embed(b.portrait) for b in bursts if b.portrait is not None]
    report("clips with a portrait", {name(each): found for each, found in faces.items()}, False)
    same, different = {}, {}
    for a, b in itertools.permutations(faces, 2):
        if faces[a]:
            group = same if a.subject == b.subject else different
            group[f"{name(a)}+{name(b)}"] = (faces[a][0], faces[b])

    def tally(measure, pairs, test):
        report(measure, {case: test(*pair) for case, pair in pairs.items()}, True)

    tally(
        "different people accepted on any portrait",
        different,
        lambda template, probes: any(compare(template, probe) == "same" for probe in probes),
    )
    tally("different people left unsure", different, lambda *p: first_decision(*p) == "unsure")
    tally("same person not accepted", same, lambda *pair: first_decision(*pair) != "same")
    tally(
        "same person called different on any portrait",
        same,
        lambda template, probes: any(compare(template, probe) == "different" for probe in probes),
    )
    for label, pairs in (("same person", same), ("different people", different)):
        cosines = [float(t @ probe) for t, probes in pairs.values() for probe in probes]
        print(f"{label}: median cosine {statistics.median(cosines):.2f} over {len(cosines)}")


if __name__ == "__main__":
    main()
