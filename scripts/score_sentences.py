"""Scores the sentence reader on a transcribed set, and prints the table of docs/sentences.md.

python scripts/score_sentences.py test/sentences/scoring.tsv [--failures]
"""

import argparse
import csv
import re
import sys
from collections.abc import Callable
from pathlib import Path

from personid_ros.belief.names import Match, Name
from personid_ros.belief.sentences import read_sentence
from personid_ros.values import DialogueEvent

Row = dict[str, str]
Events = list[DialogueEvent]
# Whisper abbreviates these.
_TITLE = re.compile(r"\b(mister|mr|doctor|dr) ")


def plain(text: str) -> str:
    """Write a transcript as a recogniser without capitals and punctuation would."""
    return " ".join(re.sub(r"[^\w']", " ", text.lower()).split())


FORMS: dict[str, Callable[[Row], str]] = {
    "Whisper": lambda row: row["heard"],
    "Whisper, plain": lambda row: plain(row["heard"]),
    "As written": lambda row: row["said"],
    "As written, plain": lambda row: plain(row["said"]),
}


def meant(row: Row) -> Events:
    """Parse a label such as `rejected:/;spoken:Jane/Miller`."""
    labels = re.findall("([a-z]+):([^/]*)/([^;]*)", row["meant"])
    return [DialogueEvent(0.0, *label) for label in labels]


def agree(read: Events, wanted: Events, least: Match) -> bool:
    """Whether the events are of the same kinds, with names that match at least this well."""
    return len(read) == len(wanted) and all(
        one.kind == other.kind
        and bool(one.name) == bool(other.name)
        and (not one.name or Name.of(one.name).match(Name.of(other.name)) >= least)
        for one, other in zip(read, wanted, strict=True)
    )


def gives_name(read: Events, _: Events) -> bool:
    """Whether any event favours a name."""
    return any(event.kind != "rejected" for event in read)


def is_exact(read: Events, wanted: Events) -> bool:
    """Whether the events are the labelled ones, with each part of a name in its place."""
    parts = [[bool(event.first_name) for event in events] for events in (read, wanted)]
    return parts[0] == parts[1] and agree(read, wanted, Match.SAME)


MEASURES: dict[str, tuple[str, Callable[[Events, Events], bool]]] = {
    "Introductions read": ("introduction", lambda *both: agree(*both, Match.OTHER)),
    "with a name that is close": ("introduction", lambda *both: agree(*both, Match.CLOSE)),
    "with the very name": ("introduction", is_exact),
    "Other mentions taken for one": ("mention", gives_name),
    "Sentences with no name that gave an event": ("other", lambda read, _: bool(read)),
    "Yes, no and denials read": ("answer", lambda *both: agree(*both, Match.OTHER)),
    "Spellings read, letter for letter": ("spelling", is_exact),
}


def load(path: Path) -> list[Row]:
    """Read a set."""
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def is_intact(row: Row) -> bool:
    """Whether Whisper wrote every word but the names as it was said."""
    names = {word for event in meant(row) for word in plain(event.name).split()}
    said, heard = (_TITLE.sub("", plain(row[column])) for column in ("said", "heard"))
    pattern = " ".join(".+" if word in names else re.escape(word) for word in said.split())
    return bool(re.fullmatch(re.sub(r"\.\+( \.\+)+", ".+", pattern), heard))


def score(rows: list[Row], measure: str, form: str) -> tuple[int, int]:
    """Count the sentences that meet a measure, and all those that it is about."""
    group, meets = MEASURES[measure]
    results = [
        meets(read_sentence(FORMS[form](row), asked=row["asked"]), meant(row))
        for row in rows
        if row["group"] == group
    ]
    return sum(results), len(results)


def table(rows: list[Row]) -> str:
    """Give every measure for every form of the text, in Markdown."""
    lines = [["", "Of", *FORMS], ["---"] * (len(FORMS) + 2)]
    parts = [(measure, measure, rows) for measure in MEASURES]
    intact = list(filter(is_intact, rows))
    parts.insert(3, ("of those whose other words Whisper got right", parts[0][1], intact))
    for title, measure, chosen in parts:
        scores = [score(chosen, measure, form) for form in FORMS]
        cells = [f"{count} ({count / total:.1%})" for count, total in scores]
        lines.append([title, str(scores[0][1]), *cells])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def failures(rows: list[Row]) -> str:
    """List the texts that gave events of other kinds than the labelled ones."""
    lines = []
    for row in rows:
        for text in dict.fromkeys(form(row) for form in FORMS.values()):
            read = read_sentence(text, asked=row["asked"])
            if not agree(read, meant(row), Match.OTHER):
                found = [f"{event.kind}:{event.first_name}/{event.last_name}" for event in read]
                lines.append(f"{row['asked']}\t{text}\t{row['meant']}\t{';'.join(found)}\n")
    return "".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--failures", action="store_true", help="list them; for a tuning set only")
    arguments = parser.parse_args()
    sys.stdout.write((failures if arguments.failures else table)(load(arguments.path)))
