"""The checks of `personid doctor`."""

from typing import Literal, NamedTuple


class Check(NamedTuple):
    """One finding. With a `warning` personid works in part; with a `fault` it does not."""

    subject: str
    status: Literal["ok", "warning", "fault"]
    finding: str
    remedy: str = ""
