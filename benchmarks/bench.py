"""What the benchmarks share: their footage, how long they run, and how CPU is counted."""

import contextlib
import functools
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from livegrain.spec import SERVING_FPS, bitrate_for
from livegrain.video import Frame
from livegrain.video.codec import Codec
from livegrain_workers.player.feed import Recording
from testbed.footage import clip, fitted, timed

CLIP_S = 8  # of each clip, which is then made to last without repeating
ENCODED_AHEAD_S = 120
CORES = sorted(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Stream:
    codec: Codec = "h264"
    fps: float = SERVING_FPS
    bitrate_bps: int = bitrate_for(SERVING_FPS)


@dataclass(frozen=True)
class Bench:
    clips: tuple[Path, ...]
    peer_weights: Path
    quick: bool
    still_clips: tuple[Path, ...] = ()

    @property
    def window_s(self) -> float:
        """How long a steady load is measured for."""
        return 6 if self.quick else 2 * CLIP_S

    def frames(self, path: Path, fps: float, size: tuple[int, int] = (640, 480)) -> list[Frame]:
        """Evenly spaced, as from a camera at `fps`. Repeating frames would make motion jerk."""
        return [fitted(frame, *size) for frame in timed(clip(path, seconds=CLIP_S, fps=fps), fps)]

    @functools.cache  # noqa: B019 (a Bench lasts as long as its process)
    def recordings(self, stream: Stream) -> list[Recording]:
        return [
            Recording.of(
                self.frames(path, stream.fps), stream.codec, stream.fps, stream.bitrate_bps
            ).encode_ahead(ENCODED_AHEAD_S)
            for path in self.clips
        ]


@contextlib.contextmanager
def on_core(core: int) -> Iterator[None]:
    """Keeps this thread, and for good any process that it starts meanwhile, on one core."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def _families(pids: Iterable[int]) -> list[psutil.Process]:
    parents = [psutil.Process(pid) for pid in pids]
    return [each for parent in parents for each in (parent, *parent.children(recursive=True))]


def cpu_s(pids: Iterable[int]) -> float:
    """User and system time of the processes and their children."""
    return sum(sum(each.cpu_times()[:2]) for each in _families(pids))


def resident_mb(pids: Iterable[int]) -> float:
    return sum(each.memory_info().rss for each in _families(pids)) / 1e6
