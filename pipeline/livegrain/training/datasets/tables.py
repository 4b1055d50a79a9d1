"""CSV files as spreadsheets save them, and as they can safely open them."""

import csv
import gzip
import io
import itertools
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from livegrain.errors import InputError
from livegrain.files import write_whole
from livegrain.training.datasets.clips import squash

SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 50
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Table(NamedTuple):
    columns: dict[str, int]  # the position of each known column that the header has
    rows: Iterator[tuple[int, list[str]]]  # numbered as a spreadsheet shows them
    lines: Iterator[str]  # the same, unparsed: read one or the other
    width: int
    separator: str


@contextmanager
def open_table(
    path: Path, names: Mapping[str, Sequence[str]], required: Sequence[str]
) -> Iterator[Table]:
    """Finds the header under any title lines. `names` gives each column's spellings, best first."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as lines:
            for number, line in enumerate(itertools.islice(lines, MAX_TITLE_LINES + 1), 1):
                for separator in SEPARATORS:
                    header = next(_reader([line], separator), [])
                    columns = _locate(header, names)
                    if all(name in columns for name in required):
                        _refuse_twins(path, header, columns)
                        rows = enumerate(_reader(lines, separator), number + 1)
                        yield Table(columns, rows, lines, len(header), separator)
                        return
            raise InputError(f"{path}: no header row with the columns {' and '.join(required)}")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _locate(header: list[str], names: Mapping[str, Sequence[str]]) -> dict[str, int]:
    words = [squash(cell) for cell in header]
    return {
        name: words.index(spelling)
        for name, spellings in names.items()
        for spelling in reversed(spellings)
        if spelling in words
    }


def _refuse_twins(path: Path, header: list[str], columns: dict[str, int]) -> None:
    words = [squash(cell) for cell in header]
    for position in columns.values():
        if words.count(words[position]) > 1:
            raise InputError(f"{path}: two columns are named {header[position]!r}; keep one")


def is_blank(cells: Sequence[str]) -> bool:
    """Empty, or only a rule such as `---`."""
    return not any(map(str.isalnum, "".join(cells)))


def as_text(cell: str) -> str:
    """With a leading apostrophe where a spreadsheet would run the cell as a formula."""
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def from_text(cell: str) -> str:
    """Undoes `as_text`."""
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """None is an empty cell."""
    text = io.StringIO()
    csv.writer(text).writerow(header)
    # Quoted, because a spreadsheet that splits on semicolons would find a formula after one.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([as_text(c) if isinstance(c, str) else c for c in row] for row in rows)
    write_whole(path, text.getvalue().encode(errors="backslashreplace"))
