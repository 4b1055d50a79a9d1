"""What the gates stop: ordinary footage, dimmed light by skin tone, and second faces."""

from collections import Counter

from benchmarks.faces.corpus import arguments, frames_of, name, one_per_person, report
from livegrain.analysis.recordings import analyze_frames
from livegrain.faces.box import Box
from livegrain.messages import Problem, State
from livegrain.models.model import load_model
from livegrain.video.codec import through_codec
from testbed.effects import dimmed, noisy, wandering, with_lamp, with_photo
from testbed.watching import face_box, watch

# Model-labelled from one frame of each person: brown or darker skin.
DARKER = {
    *(f"{site}-p1" for site in ("s03", "s05", "s06", "s09", "s12", "s13", "s16", "s19", "s26")),
    *("s29-p3", "s29-p5", "s29-p9", "s29-p10", "s31-p10", "s34-p1"),
}
# Offsets across and down, and size, in sides of the holder's face.
PHOTOS = {
    "over the whole face": (0.0, 0.0, 1.2),
    "over half of the face": (0.8, 0.2, 0.9),
    "under the chin": (0.0, 1.1, 0.8),
    "small, under the chin": (0.0, 0.95, 0.45),
}


def ordinary(clips):
    seen = {each: watch(frames_of(each)) for each in clips}
    for label, live in (("live", True), ("attack", False)):
        group = {name(each): s for each, s in seen.items() if each.is_live is live}
        report(f"{label} clips with a window", {n: s.windows for n, s in group.items()}, False)
        hints = Counter(problem.value for s in group.values() for problem in s.problems)
        print(f"{label} clips by hint given: {dict(hints)}")
    for label, darker in (("darker", True), ("lighter", False)):
        group = [each for each in clips if each.is_live and (each.subject in DARKER) is darker]
        report(f"{label} skin, given a hint", {name(c): seen[c].problems for c in group}, True)


def dim_light(people, attacks, model):
    def judged(each, stops, lit=lambda frame: frame):
        dim = noisy((lit(dimmed(frame, stops)) for frame in frames_of(each, 3)), 1.5)
        return analyze_frames(through_codec(dim, "vp8"), model)

    for stops in (2, 4, 5):
        stopped, spoofed = {True: {}, False: {}}, {}
        for each in people:
            analysis = judged(each, stops)
            stopped[each.subject in DARKER][name(each)] = not analysis.windows
            spoofed[name(each)] = any(span.state is State.SPOOF for span in analysis.timeline)
        report(f"{stops} stops down, darker skin, not judged", stopped[True])
        report(f"{stops} stops down, lighter skin, not judged", stopped[False])
        report(f"{stops} stops down, ever spoof", spoofed, True)
    for stops in (2, 4, 5, 6, 7):
        accepted = {name(c): judged(c, stops, with_lamp).verdict == "live" for c in attacks}
        report(f"{stops} stops down but for a lamp, attacks accepted", accepted, True)


def second_faces(people, model):
    behind, held = {}, {place: {} for place in PHOTOS}
    for each, other in zip(people, people[1:] + people[:1], strict=True):
        frames, source = frames_of(each, 3), frames_of(other, 0.1)[0]
        box, face = face_box(frames[0]), face_box(source)

        def shown(across, down, size, frames=frames, box=box, source=source, face=face):
            """None if the photo's face would not fit in the picture."""
            side, frame = size * box.side, frames[0]
            inward = 1 if box.x < frame.width / 2 else -1
            place = Box(box.x + inward * across * box.side, box.y + down * box.side, side)
            room = min(place.x, place.y, frame.width - place.x, frame.height - place.y)
            if room <= side / 2:
                return None
            # It trembles as in a hand, or the gate for frozen pictures would do all the work.
            places = (Box(place.x + x, place.y + y, side) for x, y in wandering())
            return [with_photo(f, source, face, at) for f, at in zip(frames, places, strict=False)]

        if footage := shown(1.2, -0.3, 0.4):
            behind[name(each)] = Problem.MULTIPLE_FACES in watch(footage).problems
        for place, geometry in PHOTOS.items():
            if footage := shown(*geometry):
                spans = analyze_frames(footage, model).timeline
                held[place][name(each)] = any(span.state is State.LIVE for span in spans)
    report("a background face of 0.4 the size gave multiple_faces", behind, True)
    for place, lived in held.items():
        report(f"a pasted photo {place} gave live", lived, True)


def main() -> None:
    args = arguments(__doc__, model="default", parts="ordinary,light,faces")
    people, model = one_per_person(args.live), load_model(args.model)
    if "ordinary" in args.parts:
        ordinary(args.short)
    if "light" in args.parts:
        dim_light(people, [each for each in args.short if not each.is_live], model)
    if "faces" in args.parts:
        second_faces(people, model)


if __name__ == "__main__":
    main()
