"""How long jobs let a caller show their progress."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

# Takes a job's items and its description, and yields the items.
Progress = Callable[[Sequence[Any], str], Iterable[Any]]


def quietly(items: Sequence[Any], _description: str) -> Iterable[Any]:
    """Show no progress."""
    return items
