"""Whole commands: how soon they answer, and what `analyze` costs beside decoding."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.bench import CLIP_S, Bench
from benchmarks.table import Row, at_most, under
from testbed.footage import back_and_forth, write_video
from testbed.server import COMMAND, environment, serve

DECODE = """
import av, sys
with av.open(sys.argv[1]) as file:
    file.streams.video[0].thread_count = 1
    for _ in file.decode(video=0): pass
"""


def _run(*command: object) -> float:
    """The command's CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(list(map(str, command)), env=environment(), check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def _wall_s(work: Callable[[], object]) -> float:
    started_s = time.perf_counter()
    work()
    return time.perf_counter() - started_s


def _ready_s() -> float:
    started_s = time.perf_counter()
    with serve():
        return time.perf_counter() - started_s


def startup_rows(bench: Bench) -> Iterator[Row]:
    _ready_s()  # fills the caches of the disk and of Numba
    ready_s = statistics.median(_ready_s() for _ in range(1 if bench.quick else 3))
    yield under("`serve`, warm start to ready", ready_s, 5, "s")
    help_s = statistics.median(_wall_s(lambda: _run(*COMMAND, "--help")) for _ in range(5))
    yield under("`--help`", help_s, 0.3, "s")


def analyze_rows(bench: Bench) -> Iterator[Row]:
    frames = bench.frames(bench.clips[0], 30, (1280, 720))
    with tempfile.TemporaryDirectory() as folder:
        short_s, long_s = 2 * CLIP_S, 2 * CLIP_S * (4 if bench.quick else 20)
        for seconds in (short_s, long_s):
            path = write_video(Path(folder, "clip.mp4"), back_and_forth(frames, seconds))
            ours_s = _run(*COMMAND, "analyze", path)
            theirs_s = _run(sys.executable, "-c", DECODE, path)
            cells = (
                f"`analyze` on {seconds} s of 720p H.264, start-up included",
                f"{ours_s:.1f} s of CPU",
                f"{theirs_s:.1f} s: decoding it",
                ours_s / theirs_s,
            )
            yield at_most(*cells, 2) if seconds == long_s else Row(*cells)
