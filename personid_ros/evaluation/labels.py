"""Reads and writes the file that says who visited when."""

import csv
import difflib
import io
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from personid_ros.errors import InputError
from personid_ros.media.files import reading
from personid_ros.people.names import find_person, name_key
from personid_ros.values import Person

_COLUMNS = ("start", "end", "name")
_DELIMITERS = ",;\t|"
_STRANGERS = ("unknown", "stranger")
_LARGEST_FILE = 10_000_000


@dataclass(frozen=True, order=True)
class Label:
    """A visit, in seconds from the start of the bag. `person_id` is empty for a stranger."""

    start: float
    end: float
    person_id: str


def read_labels(path: Path, people: Sequence[Person]) -> list[Label]:
    """Read a table with the columns start, end and name. Other columns and titles are ignored."""
    with reading(path):
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"a label file can have at most {_LARGEST_FILE // 10**6} MB")
        try:
            labels = sorted(_labels(path.read_text(encoding="utf-8-sig"), people))
        except UnicodeDecodeError as error:
            raise InputError("not UTF-8 text; save it as CSV UTF-8") from error
        except csv.Error as error:
            raise InputError(f"not a table: {error}") from error
        for one, other in pairwise(labels):
            if other.start < one.end:
                raise InputError(f"the visits from {one.start:g} s and {other.start:g} s overlap")
        if not labels:
            raise InputError("it lists no visit")
    return labels


def write_labels(path: Path, rows: Iterable[tuple[float, float, str]]) -> None:
    """Write start, end and name for each visit; an empty name is a stranger's."""
    with path.open("w", encoding="utf-8", newline="") as file:
        visits = (
            (round(start, 3), round(end, 3), name or _STRANGERS[0]) for start, end, name in rows
        )
        csv.writer(file).writerows([_COLUMNS, *visits])


def _labels(text: str, people: Sequence[Person]) -> Iterable[Label]:
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ([cell.strip() for cell in row] for row in reader)
        header = next((keys for row in rows if set(_COLUMNS) <= set(keys := _keys(row))), None)
        if header:
            break
    else:
        raise InputError(f"no line has the column names {', '.join(_COLUMNS)}{_hint(text)}")
    for row in rows:
        if not any(row) or re.match(r"#( |$|[a-z])", row[0]) or _keys(row) == header:
            continue
        try:
            if any(row[len(header) :]):
                raise InputError("it has more cells than the header; quote any with a comma")  # noqa: TRY301
            cells = dict(zip(header, row, strict=False))
            yield _label(*(cells.get(column, "") for column in _COLUMNS), people=people)
        except InputError as error:
            raise InputError(f"line {reader.line_num}: {error}") from error


def _keys(row: list[str]) -> list[str]:
    """`Start (s)` and `start_time` both mean `start`."""
    return [
        (cell.casefold().replace("_", " ").replace("(", " ").split() or [""])[0] for cell in row
    ]


def _hint(text: str) -> str:
    words = "".join(c if c.isalpha() else " " for c in text[:1000].casefold()).split()
    for column in _COLUMNS:
        if column not in words and (near := difflib.get_close_matches(column, words, 1)):
            return f"; should {near[0]!r} be {column!r}?"
    return ""


def _label(start: str, end: str, name: str, *, people: Sequence[Person]) -> Label:
    if _seconds(start) >= _seconds(end):
        raise InputError(f"the visit must end after it starts, not at {end}")
    if not name:
        raise InputError(f"the name is empty; write {_STRANGERS[0]!r} for a stranger")
    person_id = "" if name_key(name) in _STRANGERS else find_person(people, name).person_id
    return Label(_seconds(start), _seconds(end), person_id)


def _seconds(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise InputError(f"the comma in {text!r} could mark decimals or thousands; use a point")
    try:
        parts = [float(part) for part in text.replace(",", ".").removesuffix("s").split(":")]
    except ValueError:
        parts = [math.nan]
    if not all(0 <= part < math.inf for part in parts):
        raise InputError(f"{text!r} is not a time in seconds, or as minutes:seconds")
    return float(sum(part * 60**place for place, part in enumerate(reversed(parts))))
