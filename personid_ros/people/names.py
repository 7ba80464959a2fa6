"""Names and IDs as they are stored, and as a user refers to them."""

import difflib
import re
import secrets
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache

from nameparser import HumanName
from nameparser.config import Constants

from personid_ros.errors import InputError
from personid_ros.values import Person

LONGEST_NAME = 200

# Copied text carries these unseen. The joiners are not among them: some scripts need those.
_INVISIBLE = dict.fromkeys(
    [0xAD, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), 0x2060, *range(0x2066, 0x206A), 0xFEFF]
)
# nameparser's own lists would drop words that are also names, such as Prince, Md and Do.
_TITLES = {
    *("dr", "dra", "dott", "doctor", "prof", "professor", "rev", "sir"),
    *("mr", "mrs", "ms", "mx", "miss", "herr", "frau", "mme", "mlle", "sra"),
}
_DEGREES = {"phd", "dphil", "md", "dds", "dvm", "rn", "mba", "msc", "bsc", "cpa", "esq"}
_GENERATIONS = {"jr", "sr", "ii", "iii", "iv"}  # these stay, as they tell two people apart
# Chinese, Japanese and Korean names are written with or without a space.
_CJK = "[\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f]"
_CJK_SPACE = re.compile(f"(?<={_CJK}) (?={_CJK})")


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
    """Split the `plain_name` after its first word. An underscore is a space.

    >>> split_name("Ludwig_van_Beethoven"), split_name("Miller, Dr. Jane")
    (('Ludwig', 'van Beethoven'), ('Jane', 'Miller'))
    """
    plain = plain_name(clean_name(name.replace("_", " "))[0])
    first, _, last = plain.partition(" ")
    # A title is nobody's first name, and is all that tells Mr Smith from Mrs Smith.
    return (plain, "") if _is_title(first) else (first, last)


def plain_name(name: str) -> str:
    """Put "Last, First" in order, and drop titles and degrees if a whole name is left.

    >>> plain_name("Prof. Dr. Anna Schmidt, PhD"), plain_name("Smith, John, Jr.")
    ('Anna Schmidt', 'John Smith Jr.')
    """
    words = name.split()
    marked = words and (_is_title(words[0]) or _bare(words[-1]) in _DEGREES)
    if not (marked or "," in name) or len(name) > LONGEST_NAME:
        return name
    parsed = HumanName(name, constants=_vocabulary())
    # The parser takes any abbreviation for a title, though "Md." and "Ma." are names.
    titles = parsed.title.split()
    kept_titles = titles if titles and not _is_title(titles[0]) else []
    suffixes = [
        word for word in parsed.suffix.replace(",", " ").split() if _bare(word) not in _DEGREES
    ]
    parts = [*kept_titles, parsed.first, parsed.middle, parsed.last, *suffixes]
    plain = " ".join(filter(None, parts))
    whole = all(any(map(str.isalnum, part)) for part in (parsed.first, parsed.last))
    if not whole or parsed.nickname or plain == name or "," in plain:
        return name
    return plain_name(plain) if "," in name or len(plain) < len(name) else name


def name_key(name: str) -> str:
    """Return what two ways of typing one name have in common."""
    return _CJK_SPACE.sub("", _as_typed(plain_name(_tidy(name.replace("_", " ")))))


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
    # The closest form decides: "Ann Alee" is not "Anna Lee" while both are enrolled.
    forms: tuple[Callable[[str], str], ...] = (_as_typed, name_key, _unspaced)
    for form in forms:
        wanted = form(name_or_id)
        found = found or [person for person in people if form(person.name) == wanted]
    if len(found) > 1:
        ids = ", ".join(person.person_id for person in found)
        raise InputError(f"{len(found)} people are called {name_or_id!r}: give one ID of {ids}")
    if not found:
        names = {name_key(person.name): person.name for person in people}
        near = difflib.get_close_matches(key[:LONGEST_NAME], names, n=1, cutoff=0.5)
        hint = f"; did you mean {names[near[0]]!r}?" if near else ""
        raise InputError(f"nobody is enrolled as {name_or_id[:LONGEST_NAME]!r}{hint}")
    return found[0]


def _as_typed(name: str) -> str:
    return _tidy(name.replace("_", " ").replace("\u2019", "'").casefold())


def _unspaced(name: str) -> str:
    return name_key(name).replace(" ", "")


def _bare(word: str) -> str:
    return word.replace(".", "").casefold()


def _is_title(word: str) -> bool:
    initials = word.isupper() and not word.endswith(".")  # as in "MS Dhoni"
    return word.removesuffix(".").casefold() in _TITLES and not initials


@cache
def _vocabulary() -> Constants:
    return Constants(
        conjunctions=(), titles=_TITLES, suffix_acronyms=_DEGREES, suffix_not_acronyms=_GENERATIONS
    )


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text.translate(_INVISIBLE)).split())
