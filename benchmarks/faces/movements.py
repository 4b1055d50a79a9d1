"""Real movements picked out of footage, and the poses that the server reads in each.

Turns and approaches are picked by the face detector, which the verifier does not use. The detector
cannot see a lifted chin or an open mouth, so those are picked by the mesh.
"""

import itertools
from typing import NamedTuple

import numpy as np

from benchmarks.faces.corpus import STEP_S, name
from livegrain.faces.pose.reader import pose_of
from livegrain.messages import Wants
from livegrain.video.codec import through_codec
from testbed.effects import shifted, wandering
from testbed.footage import at, clip, period_s
from testbed.watching import detector, watch

# How far each must go to be picked.
WHOLE = {"left": 0.3, "right": 0.3, "up": 22.0, "nearer": 0.26, "mouth": 0.19}
FRONTAL = 0.12
_FPS, _WARM_UP_FRAMES = 16, 6
LONGEST_S = 2.0
REST_FRAMES, PEAK_FRAMES, HOLD_FRAMES = 5, 6, 30


class Movement(NamedTuple):
    """`changes` has a row for each frame sent: a pose less the one at rest, or NaN for none."""

    name: str
    site: str
    move: str  # or "hold", for someone who only faces the camera
    changes: np.ndarray
    broke: bool


def measures_of(each) -> dict[str, np.ndarray]:
    rows, mesh = [], None
    for frame in clip(each.path, fps=_FPS):
        faces = detector().detect(frame)
        mesh = detector().mesh.landmarks(frame, faces[0].box, mesh) if faces else None
        if mesh is None:
            rows.append([np.nan] * 4)
            continue
        pose = pose_of(frame, mesh, 0.0)
        rows.append([faces[0].turn, pose.pitch, np.log(faces[0].box.side), pose.mouth])
    turn, pitch, size, mouth = np.array(rows).T
    return {"left": turn, "right": -turn, "up": pitch, "nearer": size, "mouth": mouth}


def _spans(measures, fps):
    """Each stretch from a frontal face to one whole move, in which no other is half made."""
    free = 0
    for end in range(len(measures["left"])):
        for start in range(end - 1, max(free, end - round(LONGEST_S * fps)) - 1, -1):
            made = {m: (v[start : end + 1] - v[start]) / WHOLE[m] for m, v in measures.items()}
            move = max(made, key=lambda m: made[m][-1])
            others = [abs(v).max() for m, v in made.items() if WHOLE[m] != WHOLE[move]]
            if abs(measures["left"][start]) < FRONTAL and made[move][-1] >= 1 and max(others) < 0.6:
                # Back to where it began: the shortest such stretch starts in mid-movement.
                values = measures[move]
                while start > free and values[start - 1] < values[start] - WHOLE[move] / fps / 3:
                    if not abs(measures["left"][start - 1]) < FRONTAL:
                        break
                    start -= 1
                free = end
                while free + 1 < len(values) and values[free + 1] > values[free]:
                    free += 1  # on to where the person stopped
                if start:  # or else it began before the recording did
                    yield move, start, free
                break


def _holds(measures, fps):
    """Stretches in which the head stays put. The person may be talking."""
    length = round((REST_FRAMES + HOLD_FRAMES) * STEP_S * fps)
    for start in range(0, len(measures["left"]) - length + 1, length):
        part = {m: v[start : start + length] for m, v in measures.items() if m != "mouth"}
        if all(np.ptp(values) < 0.6 * WHOLE[move] for move, values in part.items()):
            yield "hold", start, start + length - 1


def _read(frames):
    """The poses, less their median at rest, through the codec and the server's own observer."""
    frames = frames[:1] * _WARM_UP_FRAMES + frames  # an encoder's first frames are its worst
    sway = wandering()  # a held frame would be a frozen picture, which no real head is
    sent = (at(shifted(frame, *next(sway)), n * STEP_S) for n, frame in enumerate(frames))
    seen = watch(through_codec(sent, "vp8"), Wants(poses=True))
    rows = np.full((len(frames), 4), np.nan)
    for pose in seen.poses:
        rows[round(pose.at_s / STEP_S)] = pose.yaw, pose.pitch, np.log(pose.size), pose.mouth
    rows = rows[_WARM_UP_FRAMES:]
    return rows - np.median(rows[:REST_FRAMES], axis=0), bool(seen.breaks) or any(
        each.stamp.cuts for each in seen.everything
    )


def movements_in(each, measures) -> list[Movement]:
    filmed = clip(each.path, fps=_FPS)
    fps, found = 1 / period_s(filmed), []
    for move, start, end in itertools.chain(_spans(measures, fps), _holds(measures, fps)):
        path = [*np.arange(start, end, fps * STEP_S).round().astype(int), end]
        if move != "hold":
            if measures[move][start] - measures[move][start - 1] > WHOLE[move] / 5:
                # It was cut from a sweep across the centre. A head at rest has to gather speed.
                path = [start, *np.arange(start + 1, end, fps * STEP_S).round().astype(int), end]
            path = [start] * REST_FRAMES + path + [end] * PEAK_FRAMES
        changes, broke = _read([filmed[index] for index in path])
        if np.isnan(changes[0, 0]):
            continue  # no challenge would start, since the face is not judged even at rest
        changes = changes if move == "hold" else changes[REST_FRAMES:]
        found.append(Movement(f"{name(each)}@{start / fps:.1f}", each.site, move, changes, broke))
    return found
