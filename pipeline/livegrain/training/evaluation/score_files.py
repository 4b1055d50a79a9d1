"""Tables of `label,score`, from `evaluate` or from any other system.

Columns are found by name and others are ignored, so later releases may add some. An empty score
is a presentation with no decision.
"""

import itertools
import logging
import math
import re
import warnings
from array import array
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livegrain.errors import InputError
from livegrain.training.datasets.clips import LIVE, fold_case, likely_word, parse_label, squash
from livegrain.training.datasets.tables import Table, from_text, is_blank, open_table
from livegrain.training.evaluation.metrics import Scores

COLUMNS = {
    "label": ("label", "class"),
    "score": ("score", "scores"),
    "threshold": ("threshold",),
}
_REQUIRED = ("label", "score")
_NO_DECISION = {"", "na", "n/a", "#n/a", "null", "none"}
_SUMMARIES = {"total", "totals", "subtotal", "grandtotal", "sum", "average", "mean"}
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., ])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
log = logging.getLogger(__name__)


class ScoreFile(NamedTuple):
    scores: dict[str, Scores]  # by label
    margins: dict[str, Scores] | None  # each less its row's threshold, where the file has those


def read_scores(path: Path) -> ScoreFile:
    """Any label but a word for live is a kind of attack."""
    with open_table(path, COLUMNS, _REQUIRED) as table:
        has_thresholds = "threshold" in table.columns
        written = _read_plain(table)
    if written is None:
        with open_table(path, COLUMNS, _REQUIRED) as table:
            written = _read_rows(path, table)
    parts = defaultdict(list)
    for text, values in written.items():
        if meant := likely_word(text):
            message = "%s: %r is counted as a kind of attack of its own; did you mean %r?"
            log.warning(message, path, text, meant)
        label = LIVE if parse_label(text) == LIVE else fold_case(from_text(text.strip()))
        parts[label].append(values.reshape(-1, 1 + has_thresholds))
    if not parts:
        raise InputError(f"{path}: no scores under the header")
    rows = {label: np.concatenate(found) for label, found in parts.items()}
    scores = {label: values[:, 0] for label, values in rows.items()}
    if any(np.isinf(values).any() for values in rows.values()):
        raise InputError(f"{path}: a number is infinite; leave it empty for no decision")
    if not has_thresholds:
        return ScoreFile(scores, None)
    return ScoreFile(scores, {label: values[:, 0] - values[:, 1] for label, values in rows.items()})


def _read_plain(table: Table) -> dict[str, Scores] | None:
    """As `_read_rows`, in C. None if any row needs a closer look."""
    codes: dict[str, int] = defaultdict(itertools.count().__next__)
    fields = [(f"unused {at}", "U1") for at in range(table.width)]
    for name, at in table.columns.items():
        fields[at] = name, "i4" if name == "label" else "f8"
    try:
        with warnings.catch_warnings(action="ignore"):  # an empty table is the caller's to report
            rows = np.loadtxt(
                table.lines,
                dtype=fields,
                delimiter=table.separator,
                quotechar='"',
                comments=None,
                converters={table.columns["label"]: codes.__getitem__},
                encoding="utf-8",
                ndmin=1,
            )
    except ValueError:
        return None
    if any(map(_label_fault, codes)) or any('"' in label for label in codes):
        return None
    values = np.column_stack(
        [rows[name] for name in ("score", "threshold") if name in table.columns]
    )
    order = np.argsort(rows["label"], kind="stable")
    ends = np.bincount(rows["label"]).cumsum()
    return dict(zip(codes, np.split(values[order], ends), strict=False))


def _read_rows(path: Path, table: Table) -> dict[str, Scores]:
    """The numbers of each row in turn, by label as written."""
    label_at, score_at = table.columns["label"], table.columns["score"]
    threshold_at, width = table.columns.get("threshold"), table.width
    number = _Numbers(path)
    found: dict[str, array[float]] = {}
    thresholds: dict[str, float] = {}
    for row_number, row in table.rows:
        # This loop runs millions of times, so the usual row takes no call but `float`.
        if len(row) != width:
            if not is_blank(row[width:]):
                raise InputError(
                    f"{path}, row {row_number}: more cells than the header has; "
                    "write decimals with a point"
                )
            row += [""] * (width - len(row))
        values = found.get(row[label_at])
        if values is None:
            if is_blank(row):
                continue
            if fault := _label_fault(row[label_at]):
                raise InputError(f"{path}, row {row_number}: {fault}")
            values = found[row[label_at]] = array("d")
        text = row[score_at]
        try:
            values.append(float(text.replace(",", ".") if number.decimal_comma else text))
        except ValueError:
            values.append(number.read(text, row_number))
        if threshold_at is not None:
            if (text := row[threshold_at]) not in thresholds:
                thresholds[text] = number.read(text, row_number)
            values.append(thresholds[text])
    number.refuse_doubt(table.separator)
    return {label: np.frombuffer(values) for label, values in found.items()}


def _label_fault(text: str) -> str | None:
    if squash(text) in _SUMMARIES:
        return f"{text!r} is a summary, not a presentation; delete the row"
    return None if text.strip() else "the label is empty"


class _Numbers:
    """Reads what `float` will not, and learns whether the file's commas are decimal marks."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._doubtful: tuple[int, str] | None = None
        self.decimal_comma = False

    def read(self, text: str, row_number: int) -> float:
        cleaned = fold_case(text).strip().lstrip("'").replace("\N{MINUS SIGN}", "-")
        if grouped := _GROUPED.fullmatch(cleaned):
            cleaned = cleaned.replace(grouped[1], "")
        try:
            value = float(cleaned.replace(",", "."))
        except ValueError:
            if cleaned in _NO_DECISION:
                return math.nan
            raise InputError(f"{self._path}, row {row_number}: {text!r} is not a number") from None
        if "," in cleaned and _MAYBE_THOUSANDS.fullmatch(cleaned):
            self._doubtful = self._doubtful or (row_number, text)
        elif "," in cleaned:
            self.decimal_comma = True
        return value

    def refuse_doubt(self, separator: str) -> None:
        # Spreadsheets separate with semicolons only where the comma is the decimal mark.
        if self._doubtful and not self.decimal_comma and separator != ";":
            row_number, text = self._doubtful
            raise InputError(
                f"{self._path}, row {row_number}: the comma in {text!r} could mark decimals or "
                "thousands; write decimals with a point, and no thousands separator"
            )
