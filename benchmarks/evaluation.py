"""CPU time of loading, scoring and reporting, at one size and at ten times that.

The data is made up. Extraction is left out: it is measured with training.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.table import HEADER, Row
from livegrain.bursts import Measured, VectorBurst
from livegrain.messages import Stamp
from livegrain.models.model import load_model
from livegrain.training.data import load_clips
from livegrain.training.datasets.clips import Clip
from livegrain.training.datasets.tables import write_table
from livegrain.training.evaluation import metrics
from livegrain.training.evaluation.presentations import Presentation, judge
from livegrain.training.evaluation.protocols import Evaluation
from livegrain.training.evaluation.report import write_report
from livegrain.training.evaluation.score_files import read_scores
from livegrain.training.evaluation.summary import summarise
from livegrain.training.extract.features import ClipFeatures

LABELS = ("live", "print", "replay")
_BURSTS = 9  # five seconds
Work = Callable[[], object]


def _metrics(folder: Path, count: int) -> Work:
    scores = np.random.default_rng(0).normal(size=count).tolist()
    path = folder / "scores.csv"
    write_table(path, ("label", "score"), ((LABELS[i % 3], s) for i, s in enumerate(scores)))

    def work() -> object:
        found = read_scores(path).scores
        classes = metrics.pooled(found)
        return metrics.rates(found, metrics.equal_error(**classes)[0]), metrics.auc(**classes)

    return work


def _manifest(folder: Path, count: int) -> Work:
    for number in range(count):
        (folder / f"{number}.mp4").touch()
    rows = ((f"{number}.mp4", LABELS[number % 3], f"p{number // 9}") for number in range(count))
    write_table(folder / "clips.csv", ("path", "label", "subject"), rows)
    return partial(load_clips, [folder / "clips.csv"])


def _sessions(_: Path, count: int) -> Callable[[], list[Presentation]]:
    model = load_model("ct-lstm")
    spec = model.bundle.info.capture.features
    rng = np.random.default_rng(0)
    tracks = []
    for number in range(count):
        vectors = rng.random((_BURSTS, spec.burst_frames, spec.values), np.float32) / 25
        bursts: list[Measured] = [
            VectorBurst(
                stamp=Stamp("", at_s=(index + 1) * spec.burst_frames / spec.fps),
                index=index,
                vectors=frames,
            )
            for index, frames in enumerate(vectors)
        ]
        clip = Clip(Path(f"{number}.mp4"), LABELS[number % 3], site=f"site {number // 9}")
        tracks.append(ClipFeatures(clip, "none", "", bursts))
    return partial(judge, tracks, model)


def _report(folder: Path, count: int) -> Work:
    shown = _sessions(folder, count)()
    evaluation = Evaluation("ct-lstm", "", "none", [], shown)
    return lambda: write_report(evaluation, summarise(shown), folder)


def rows(quick: bool) -> Iterator[Row]:
    for name, prepare, size in (
        ("`metrics`, scores", _metrics, 300_000),
        ("reading a manifest, clips", _manifest, 2000),
        ("scoring extracted clips with C&T-LSTM", _sessions, 150),
        ("intervals and report, clips", _report, 150),
    ):
        counts = (size // 10, size) if quick else (size, 10 * size)
        times_s = []
        for count in counts:
            with tempfile.TemporaryDirectory() as folder:
                work = prepare(Path(folder), count)
                began_s = time.process_time()
                work()
                times_s.append(time.process_time() - began_s)
        small, large = (f"{s:.2f} s for {n:,}" for s, n in zip(times_s, counts, strict=True))
        yield Row(name, large, small, times_s[1] / times_s[0])


if __name__ == "__main__":
    print(HEADER, *rows(quick=False), sep="\n")
