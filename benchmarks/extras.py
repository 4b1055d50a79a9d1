"""What face matching and the challenge add, and the Python API, in CPU time."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2

import livegrain
from benchmarks.bench import CLIP_S, Bench, Stream
from benchmarks.table import Row
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.match.matcher import Matcher
from livegrain.faces.match.photo import reference_portrait
from livegrain.faces.observer import Observer
from livegrain.messages import Stamp, Wants
from livegrain.models.bundle import read_bundle
from testbed.footage import back_and_forth, write_video
from testbed.sface import sface_folder


def _cpu_ms(work: Callable[[], object], rounds: int = 5) -> float:
    work()
    started_s = time.process_time()
    for _ in range(rounds):
        work()
    return 1000 * (time.process_time() - started_s) / rounds


def rows(bench: Bench) -> Iterator[Row]:
    frames, detector = bench.frames(bench.clips[0], Stream().fps), FaceDetector()
    capture = read_bundle("default").info.capture

    def observe(wants: Wants) -> None:
        observer = Observer(capture, detector, Stamp(""))
        for frame in frames:
            observer.push(frame, wants)

    plain_ms, posed_ms = (
        _cpu_ms(partial(observe, w)) / CLIP_S for w in (Wants(), Wants(poses=True))
    )
    yield Row(
        "following the face for a second of a challenge",
        f"{posed_ms:.1f} ms",
        f"{plain_ms:.1f} ms: with no challenge",
        posed_ms / plain_ms,
    )
    for scale in (1, 6):
        bgr = cv2.resize(cv2.cvtColor(frames[0].rgb(), cv2.COLOR_RGB2BGR), None, fx=scale, fy=scale)
        read = partial(reference_portrait, cv2.imencode(".jpg", bgr)[1].tobytes(), detector)
        measure = f"reading a {bgr.shape[1]}x{bgr.shape[0]} reference photo"
        yield Row(measure, f"{_cpu_ms(read):.1f} ms")
    match = partial(Matcher(sface_folder()).embed, read())
    yield Row("one face match (SFace, int8)", f"{_cpu_ms(match):.1f} ms")
    with tempfile.TemporaryDirectory() as folder:
        for seconds in (4, 40):
            path = write_video(Path(folder, "clip.mp4"), back_and_forth(frames, seconds))
            taken_ms = _cpu_ms(partial(livegrain.analyze, path), rounds=1)
            yield Row(f"`livegrain.analyze` on {seconds} s of 640x480, warm", f"{taken_ms:.0f} ms")
