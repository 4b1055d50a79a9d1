"""CPU time and peak memory of `livegrain train`, on a manifest and on ten copies of it.

    python -m benchmarks.training MANIFEST [options of train]

Each size runs twice, with an empty cache and then a full one, on one core and for a fixed number
of epochs. The clips must be MP4 files.
"""

import os
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.table import HEADER, Row, at_most, under
from livegrain.training.data import load_clips
from livegrain.training.tables import write_table

SCALE = 10
EPOCHS = 2


def _copies(manifest: Path, count: int, folder: Path) -> Path:
    """Each copy ends in its own padding box, so that the cache takes it for another clip."""
    rows = []
    for number, clip in enumerate(load_clips([manifest]) * count):
        path = Path(shutil.copyfile(clip.path, folder / f"{number}.mp4"))
        with path.open("ab") as file:
            file.write(struct.pack(">I4sI", 12, b"free", number))
        rows.append((path.name, clip.label, clip.subject, clip.site))
    write_table(folder / "clips.csv", ("path", "label", "subject", "site"), rows)
    return folder / "clips.csv"


def _train(manifest: Path, options: Sequence[str]) -> tuple[float, float]:
    """CPU seconds, and peak resident gigabytes."""
    command = [sys.executable, "-m", "livegrain_workers", "train", str(manifest), "--quiet"]
    command += ["--method", "ct-lstm", "--epochs", str(EPOCHS), "--jobs", "1", "--cache", "cache"]
    child = subprocess.Popen([*command, *options], cwd=manifest.parent, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if code := os.waitstatus_to_exitcode(status):
        raise subprocess.CalledProcessError(code, command)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


def rows(manifest: Path, options: Sequence[str] = ()) -> Iterator[Row]:
    results = []
    for count in (1, SCALE):
        with tempfile.TemporaryDirectory() as folder:
            copied = _copies(manifest, count, Path(folder))
            results.append([_train(copied, options) for _ in range(2)])
    for cache, (small_s, small_gb), (large_s, large_gb) in zip(
        ("empty", "full"), *results, strict=True
    ):
        measure = f"train at {SCALE}x against 1x, {cache} cache"
        yield at_most(measure, f"{large_s:.0f} s", f"{small_s:.0f} s", large_s / small_s, SCALE)
        yield under(f"its peak memory ({small_gb:.2f} GB at 1x)", large_gb, 4, "GB")


if __name__ == "__main__":
    print(HEADER, *rows(Path(sys.argv[1]), sys.argv[2:]), sep="\n")
