"""Enrols from uploaded files, and says for each one whether it was used, or why not."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from werkzeug.datastructures import FileStorage

from personid_ros.errors import InputError
from personid_ros.people.enrollment import Enroller, Outcome
from personid_ros.people.folders import is_media, media_in, person_folders

MOST_FILES = 500
MOST_BYTES = 512 * 2**20
LIMITS = f"{MOST_FILES} files and {MOST_BYTES >> 20} MB"

_DEEPEST = 16
_NOT_NEEDED = "it adds little to the other samples, or there is no room for more"
_NO_OWNER = (
    "whose files are these? Type their name, or choose a folder that has a sub-folder for each "
    "person, or files named like “Jane Miller.jpg”"
)
# Enrolment words its remedies for the command line.
_REMEDIES = {
    "add --new": "enrol them with “A new person” ticked",
    "run `personid people merge`": "merge them",
    "run `personid people undo` and enrol them with --new": (
        "undo that on their page, and enrol them with “A new person” ticked"
    ),
    "give one ID of .*": "add the files on the right one's page",
}


class FileResult(NamedTuple):
    """What was kept of a file, such as "1 face", and why the rest of it was not."""

    name: str
    kept: str
    reason: str


class PersonResult(NamedTuple):
    """One person's enrolment. `messages` are about no single file."""

    outcome: Outcome
    files: list[FileResult]
    messages: list[str]


@dataclass
class Upload:
    """The files of one request, in a folder of their own. `strays` were given to nobody."""

    root: Path
    files: list[Path] = field(default_factory=list)
    strays: list[FileResult] = field(default_factory=list)

    def receive(self, sent: Sequence[FileStorage]) -> None:
        """Save photos, recordings and videos under the paths that they came with."""
        if len(sent) > MOST_FILES:
            raise InputError(f"one upload may have at most {LIMITS}; nothing was stored")
        for file in sent:
            parts = [part for part in re.split(r"[/\\]", file.filename or "") if part.strip(".")]
            if not parts or parts[-1].startswith("."):
                continue
            if reason := self._save(file, parts):
                self.strays.append(FileResult("/".join(parts), "", reason))

    def enroll(self, enroller: Enroller, name: str) -> list[PersonResult]:
        """Enrol the person with this name or ID or, with none, those whom the paths name."""
        if not self.files:
            return []
        if name:
            outcome = enroller.from_files(name, self.files, skip_unreadable=True)
            return [self._result(outcome, self.files)]
        owners = self._owners()
        groups = [list(media_in(owner)) for owner in owners]
        for file in sorted(set(self.files).difference(*groups)):
            reason = "neither its folder nor its name is a person's"
            self.strays.append(FileResult(self._shown(str(file)), "", reason))
        return list(map(self._result, enroller.from_folders(owners), groups))

    def _save(self, file: FileStorage, parts: list[str]) -> str:
        if not is_media(parts[-1]):
            return "its name is not that of a photo, a recording or a video"
        if len(parts) > _DEEPEST or any("\0" in part for part in parts):
            return "its path cannot be used"
        wanted = self.root.joinpath(*parts)
        # A phone calls every photo image.jpg.
        copies = (wanted.with_stem(f"{wanted.stem} ({number})") for number in count(2))
        try:
            path = next(one for one in copies if not one.exists()) if wanted.exists() else wanted
            path.parent.mkdir(parents=True, exist_ok=True)
            file.save(path)
        except OSError as error:
            return f"it could not be received: {error.strerror}"
        self.files.append(path)
        return ""

    def _owners(self) -> list[Path]:
        """A single folder is read as `personid enroll` reads it; of several, each is a person."""
        top = list(self.root.iterdir())
        try:
            return person_folders(top[0] if len(top) == 1 and top[0].is_dir() else self.root)
        except InputError:
            raise InputError(_NO_OWNER) from None

    def _result(self, outcome: Outcome, files: Iterable[Path]) -> PersonResult:
        lines, results = [*outcome.errors, *outcome.notes], []
        for file in files:
            about = [line for line in lines if f"{file}: " in line]
            lines = [line for line in lines if line not in about]
            kept = _kept(Counter(modality for path, modality in outcome.used if path == file))
            reason = "; ".join(line.partition(f"{file}: ")[2] for line in about)
            if not (kept or reason):
                reason = _NOT_NEEDED if outcome.person else "nothing was stored of this person"
            results.append(FileResult(self._shown(str(file)), kept, reason))
        return PersonResult(outcome, results, list(map(self._shown, lines)))

    def _shown(self, line: str) -> str:
        for command, words in _REMEDIES.items():
            line = re.sub(f"{command}$", words, line)
        return line.replace(f"{self.root}/", "")


def _kept(counts: Counter[str]) -> str:
    nouns = {"face": "face", "voice": "recording"}
    return " and ".join(f"{n} {nouns[modality]}{'s' * (n > 1)}" for modality, n in counts.items())
