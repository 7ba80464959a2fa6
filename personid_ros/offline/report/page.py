"""Puts sections on a page. The templates escape all text, so names stay text."""

import os
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

from personid_ros.errors import InputError
from personid_ros.offline.report import chart

# Control characters, and those that reverse the direction of all the text that follows.
_UNSHOWN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Section(Protocol):
    """A part of the page, drawn by the template that it names."""

    template: ClassVar[str]


@dataclass(frozen=True)
class Table:
    """Rows of cells. A cell is shown as text, unless it is the bytes of a JPEG."""

    template: ClassVar[str] = "table.html"

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""

    def is_numeric(self, column: int) -> bool:
        """Whether a column holds figures, which are aligned on the right."""
        cells = [str(row[column]) for row in self.rows if column < len(row)]
        return column > 0 and 2 * sum(cell.lstrip("+-")[:1].isdigit() for cell in cells) > len(
            cells
        )


def write_report(path: Path | str, title: str, sections: Iterable[Section]) -> None:
    """Write the page. A new file can be read by its owner alone, since it may name people."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["jpeg"] = lambda cell: isinstance(cell, bytes)
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    environment.globals.update(chart_width=chart.WIDTH, chart_height=chart.HEIGHT)
    page = environment.get_template("page.html").render(title=title, sections=list(sections))
    try:
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(page.encode(errors="replace"))
    except OSError as error:
        raise InputError(f"{path}: the report cannot be written: {error.strerror}") from error


def _shown(value: object) -> object:
    """Escape control and bidirectional characters, which could disguise the text around them."""
    if isinstance(value, str) and _UNSHOWN.search(value):
        return _UNSHOWN.sub(lambda found: ascii(found[0])[1:-1], str(value))
    return value
