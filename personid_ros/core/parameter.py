"""Declares a parameter once, with its default, range and description."""

import math
import re
from dataclasses import dataclass, field, fields
from typing import TypeAlias, TypeVar

from personid_ros.errors import InputError

Numbers: TypeAlias = tuple[float, ...]
T = TypeVar("T", bool, int, float, str, Numbers)


def parameter(
    default: T,
    description: str,
    *,
    within: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
) -> T:
    """Declare a field of an `Options` class."""
    metadata = {"description": description, "within": within, "choices": choices}
    return field(default=default, metadata=metadata)


def is_nan(value: object) -> bool:
    """Whether it is `nan`, which as a default means that a number need not be given."""
    return isinstance(value, float) and math.isnan(value)


def parse_numbers(text: str) -> Numbers:
    """Read a list as YAML or a command line writes it. Anything else raises `ValueError`.

    >>> parse_numbers("[0.5, -1, .nan]")
    (0.5, -1.0, nan)
    """
    words = re.findall(r"[^\s,()\[\]]+", text.lower().replace(".nan", "nan"))
    return tuple(map(float, words))


@dataclass(frozen=True)
class Options:
    """A node's parameters. Values out of range are refused at construction."""

    def __post_init__(self) -> None:
        """Check each value against its declaration."""
        for declared in fields(self):
            value = getattr(self, declared.name)
            within, choices = declared.metadata["within"], declared.metadata["choices"]
            unset = is_nan(value) and is_nan(declared.default)
            if within and not unset and not within[0] <= value <= within[1]:
                low, high = within
                raise InputError(f"{declared.name} must be from {low} to {high}, not {value}")
            if choices and value not in choices:
                listed = ", ".join(choices)
                raise InputError(f"{declared.name} must be one of {listed}, not {value!r}")
