"""Results go to standard output; progress and errors go to standard error."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

T = TypeVar("T")


def print_json(record: Mapping[str, Any]) -> None:
    """Print one JSON object on one line."""
    print(json.dumps(record), flush=True)


def print_error(message: str) -> None:
    """Print one line that names a fault."""
    print(f"personid: {printable(message)}", file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Escape control characters, so that a name or file name cannot inject terminal codes."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in {"Cc", "Cs"} else c for c in text)


def progress(items: Iterable[T], description: str, total: float | None = None) -> Iterator[T]:
    """Yield `items`, with a progress bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    # Results that go to the same terminal are printed above the bar; piped ones are left alone.
    console = Console(stderr=True, soft_wrap=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        yield from bar.track(items, total=total, description=escape(printable(description)))
