"""The files that an evaluation leaves: a page for people, and tables and JSON for programs.

None holds a picture of anyone. Later releases may add columns and keys, and keep these.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from livegrain.files import write_whole
from livegrain.training.datasets.tables import write_table
from livegrain.training.evaluation.presentations import Presentation, without_overlap
from livegrain.training.evaluation.protocols import Evaluation
from livegrain.training.evaluation.report.page import render
from livegrain.training.evaluation.summary import Summary

FORMAT = 1
PAGE, SCORES, WINDOWS, SUMMARY = FILES = "report.html", "scores.csv", "windows.csv", "summary.json"
_CLIP_FIELDS = ("subject", "site", "device", "lighting", "dataset")


def summary_json(evaluation: Evaluation, summary: Summary) -> bytes:
    """One line. A figure with nothing to count is null."""
    about = {
        "format": FORMAT,
        "method": evaluation.method,
        "design": evaluation.design,
        "codec": evaluation.codec,
        "warnings": evaluation.warnings,
        "trials": evaluation.trials,
    }
    return msgspec.json.encode(about | msgspec.structs.asdict(summary))


def write_report(evaluation: Evaluation, summary: Summary, folder: Path) -> None:
    shown = evaluation.presentations
    if not summary.overlap:
        shown = [without_overlap(presentation) for presentation in shown]
    header = ("label", "score", "threshold", "path", "fold")
    video_header = (*header, "decision", "reason", "windows", *_CLIP_FIELDS)
    write_table(folder / SCORES, video_header, _videos(shown))
    names = (name for p in shown for window in p.windows for name in window.scores)
    scorers = list(dict.fromkeys(("texture", "context", *names)))
    write_table(folder / WINDOWS, (*header, "end_s", *scorers), _windows(shown, scorers))
    write_whole(folder / SUMMARY, msgspec.json.format(summary_json(evaluation, summary)) + b"\n")
    page = render(msgspec.structs.replace(evaluation, presentations=shown), summary)
    write_whole(folder / PAGE, page.encode(errors="backslashreplace"))


def _videos(presentations: Sequence[Presentation]) -> Iterator[tuple[object, ...]]:
    for p in presentations:
        clip = p.clip
        row = clip.label, p.score if p.decided else None, p.threshold, str(clip.path), p.fold
        known = (getattr(clip, field) for field in _CLIP_FIELDS)
        yield *row, p.decision, None if p.decided else p.reason, len(p.windows), *known


def _windows(
    presentations: Sequence[Presentation], scorers: Sequence[str]
) -> Iterator[tuple[object, ...]]:
    for p in presentations:
        common = p.threshold, str(p.clip.path), p.fold
        if not p.windows:
            yield p.clip.label, None, *common, None, *(None for _ in scorers)
        for window in p.windows:
            parts = round(window.at_s, 3), *map(window.scores.get, scorers)
            yield p.clip.label, window.score, *common, *parts
