"""CPU time and peak memory of the commands that take labelled clips, at one size and ten times it.

    python -m benchmarks.training MANIFEST

It takes a few clips of each class from a few sites, and runs each command on one core, through
H.264 and for a fixed number of epochs. The clips must be MP4 files.
"""

import os
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from benchmarks.table import HEADER, Row, at_most
from livegrain.training.data import load_clips
from livegrain.training.datasets.clips import Clip
from livegrain.training.datasets.tables import write_table

SCALE = 10
SITES, CLIPS_A_CLASS = 4, 2
# In this order, and with one cache: a command that follows one with its features extracts nothing.
COMMANDS = {
    "`train`": "train --epochs 2",
    "`train` again": "train --epochs 2",
    "`evaluate`, cached": "evaluate",
    "`evaluate --method fused`, cached": "evaluate --method fused --epochs 2 --folds 4",
    "`calibrate`, cached": "calibrate --eer",
    "`train --method ct-lstm`": "train --method ct-lstm --epochs 2",
    **{
        f"`train --method {method}`": f"train --method {method}"
        for method in ("lbp", "tlbp", "dlbp", "mlbp", "maatta")
    },
}


def _sample(clips: Sequence[Clip]) -> list[Clip]:
    def some(site: str | None, live: bool) -> list[Clip]:
        return [c for c in clips if c.site == site and c.is_live is live][-CLIPS_A_CLASS:]

    sites = (some(site, True) + some(site, False) for site in dict.fromkeys(c.site for c in clips))
    whole = (own for own in sites if len(own) == 2 * CLIPS_A_CLASS)
    return [clip for own in islice(whole, SITES) for clip in own]


def _write_copies(clips: Sequence[Clip], folder: Path) -> None:
    """Each copy ends in its own padding box, so that the cache takes it for another clip."""
    rows = []
    for number, clip in enumerate(clips):
        path = Path(shutil.copyfile(clip.path, folder / f"{number}.mp4"))
        with path.open("ab") as file:
            file.write(struct.pack(">I4sI", 12, b"free", number))
        rows.append((path.name, clip.label, clip.subject, clip.site))
    write_table(folder / "clips.csv", ("path", "label", "subject", "site"), rows)


def _run(arguments: str, folder: Path) -> tuple[float, float]:
    """CPU seconds, and peak resident gigabytes."""
    command = [sys.executable, "-m", "livegrain_workers", *arguments.split(), "clips.csv"]
    command += ["--quiet", "--jobs", "1", "--cache", "cache", "--codecs", "h264"]
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if code := os.waitstatus_to_exitcode(status):
        raise subprocess.CalledProcessError(code, command)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


def rows(manifest: Path) -> Iterator[Row]:
    clips = _sample(load_clips([manifest]))
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        _write_copies(clips, Path(small))
        _write_copies(clips * SCALE, Path(large))
        for name, arguments in COMMANDS.items():
            one, ten = (_run(arguments, Path(folder)) for folder in (small, large))
            cells = (f"{used_s:.1f} s, {peak_gb:.2f} GB" for used_s, peak_gb in (ten, one))
            measure = f"{name}, {SCALE * len(clips)} clips against {len(clips)}"
            yield at_most(measure, *cells, ten[0] / one[0], SCALE)


if __name__ == "__main__":
    print(HEADER)
    for row in rows(Path(sys.argv[1])):
        print(row, flush=True)
