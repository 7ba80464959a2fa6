"""Names and IDs as they are stored, and as a user refers to them."""

import difflib
import re
import secrets
import unicodedata
from collections.abc import Iterable

from personid_ros.errors import InputError
from personid_ros.values import Person

LONGEST_NAME = 200

# Copied text carries these unseen. The joiners are not among them: some scripts need those.
_INVISIBLE = dict.fromkeys(
    [0xAD, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), 0x2060, *range(0x2066, 0x206A), 0xFEFF]
)


def clean_name(first_name: str, last_name: str = "") -> tuple[str, str]:
    """Return the name in composed Unicode with single spaces. One word is a first name.

    >>> clean_name("", " Cher ")
    ('Cher', '')
    """
    if len(first_name) + len(last_name) > LONGEST_NAME:
        raise InputError(f"a name may have at most {LONGEST_NAME} characters")
    first, last = _tidy(first_name), _tidy(last_name)
    name = f"{first} {last}".strip()
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InputError(f"the name {name!r} has a control character, or is not UTF-8")
    if not any(character.isalnum() for character in name):
        raise InputError(f"a name needs at least one letter or digit, and {name!r} has none")
    return (first, last) if first else (last, "")


def split_name(name: str) -> tuple[str, str]:
    """Split a full name after its first word. An underscore is a space.

    >>> split_name("Ludwig_van_Beethoven")
    ('Ludwig', 'van Beethoven')
    """
    first, _, last = clean_name(name.replace("_", " "))[0].partition(" ")
    return first, last


def name_key(name: str) -> str:
    """Return what two ways of typing one name have in common."""
    return _tidy(name.replace("_", " ").replace("\u2019", "'").casefold())


def new_person_id() -> str:
    """Return an ID that no other robot gives out, and that says nothing about its owner."""
    return f"p{secrets.token_hex(6)}"


def new_encounter_id() -> str:
    """Return an ID for additions to the store that can be undone together."""
    return f"e{secrets.token_hex(6)}"


def is_person_id(text: str) -> bool:
    """Whether `new_person_id` could have returned this."""
    return bool(re.fullmatch("p[0-9a-f]{12}", text))


def find_person(people: Iterable[Person], name_or_id: str) -> Person:
    """Return the one person with this ID or full name; never a guess."""
    people, key = list(people), name_key(name_or_id)
    found = [person for person in people if person.person_id == key]
    found = found or [person for person in people if name_key(person.name) == key]
    if len(found) > 1:
        ids = ", ".join(person.person_id for person in found)
        raise InputError(f"{len(found)} people are called {name_or_id!r}: give one ID of {ids}")
    if not found:
        names = {name_key(person.name): person.name for person in people}
        near = difflib.get_close_matches(key[:LONGEST_NAME], names, n=1, cutoff=0.5)
        hint = f"; did you mean {names[near[0]]!r}?" if near else ""
        raise InputError(f"nobody is enrolled as {name_or_id[:LONGEST_NAME]!r}{hint}")
    return found[0]


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text.translate(_INVISIBLE)).split())
