"""Days as the store keeps them: `YYYY-MM-DD`, in the computer's time zone."""

from datetime import date

# A board with no battery for its clock starts in 1970 or 2000. When the true time arrives,
# everyone whom it dated would seem to have been away for decades.
_FIRST_TRUE_YEAR = 2010


def today() -> date:
    """Return the day by the computer's clock."""
    return date.today()  # noqa: DTZ011 - the day of those who work beside the robot


def stored_today() -> str | None:
    """Return today as it is stored, or None while the clock has not been set."""
    day = today()
    return day.isoformat() if day.year >= _FIRST_TRUE_YEAR else None


def read_day(stored: object) -> date | None:
    """Return a stored day. What is no day counts as none, for which nobody is erased."""
    try:
        return date.fromisoformat(stored) if isinstance(stored, str) else None
    except ValueError:
        return None
