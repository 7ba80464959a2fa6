"""Gives each dialogue event to the person whom it is from, and moves it if that is revised."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from personid_ros.belief.encounter import NAMES_ONLY, Encounter
from personid_ros.belief.meaning import events_in
from personid_ros.belief.transcript import Entry, Transcript
from personid_ros.belief.user_history import UserHistory
from personid_ros.values import REVISED_FOR, SURELY_SPOKE, DialogueEvent, Turn

# All in seconds.
_ONSET = 0.25  # a stamp this soon after an utterance's start may be the end of the one before
_AFTER_END, _TEXT_AFTER_END = 1.0, 5.0  # how late a stamp may be; a transcript often has none
_WAIT = 1.0  # for speech at the stamp to end and be scored
_STILL_TALKING = 0.5
_MOST_REPORTS = 64


@dataclass(eq=False)
class _Report:
    event: DialogueEvent
    arrived: float
    entry: Entry | None = None
    given_to: Encounter | None = None
    certainty: float = 0.0
    given: list[DialogueEvent] = field(default_factory=list)
    meanings: dict[Encounter, list[DialogueEvent]] = field(default_factory=dict)


class Addressing:
    """Holds the latest events, for as long as their speaker may be revised."""

    def __init__(self, transcript: Transcript, language: str) -> None:
        """Find speakers in `transcript`, and write what they `said` into it."""
        self.users = UserHistory()
        self._transcript, self._language = transcript, language
        self._reports: deque[_Report] = deque(maxlen=_MOST_REPORTS)
        self._heard_until = -math.inf

    def overhear(self, turn: Turn) -> None:
        """Note speech that is about to have a speaker."""
        if turn.loudness:
            self._heard_until = turn.stamp

    def add(self, event: DialogueEvent, now: float) -> None:
        """Take an event. `settle` passes it on."""
        self._reports.append(_Report(event, now))

    def awaits_speech(self, stamp: float, now: float) -> bool:
        """Whether an event's stamp lies in speech that has not been attributed yet."""
        ends = (entry.source.stamp for entry in self._transcript.entries.values())
        attributed = max(ends, default=-math.inf) + 2 * _ONSET
        unscored = attributed < min(stamp, self._heard_until) and stamp < self._heard_until + _WAIT
        return unscored and now < self._heard_until + _WAIT

    def utterance_at(self, event: DialogueEvent, arrived: float) -> Entry | None:
        """The utterance that an event reports, if any."""
        latest = _TEXT_AFTER_END if event.kind == "said" else _AFTER_END
        found = [
            entry
            for entry in self._transcript.entries.values()
            if entry.source.start + _ONSET < event.stamp < entry.source.stamp + latest
            and event.track in ("", entry.source.track, entry.speaker and entry.speaker.track)
        ]
        if len(found) > 1 and found[-1].source.stamp > arrived + _STILL_TALKING:
            # A recogniser cannot have written down speech that had yet to end.
            others = {id(one.entry) for one in self._reports if one.event is not event}
            return found[-1 if id(found[-2]) in others else -2]
        return found[-1] if found else None

    def settle(self, encounters: Mapping[str, Encounter], now: float) -> list[DialogueEvent]:
        """Bring each event to its speaker's belief. Return those that are now surely someone's."""
        while self._reports and abs(now - self._reports[0].arrived) > REVISED_FOR:
            self._reports.popleft()
        sure = []
        for report in self._reports:
            event = report.event
            waiting = now - report.arrived < _WAIT and self.awaits_speech(event.stamp, now)
            if waiting and not (event.track or report.given_to):
                continue
            self._transcribe(report, self.utterance_at(event, report.arrived))
            encounter, certainty = self._speaker_of(report, encounters)
            if (encounter, certainty) != (report.given_to, report.certainty):
                self._give(report, encounter, certainty)
                if encounter and certainty == 1:
                    sure += [replace(one, track=encounter.track) for one in report.given]
        return sure

    def rename(self, voice: Encounter, face: Encounter) -> None:
        """Someone who was only heard has come into view, and their events have gone with them."""
        self.users.rename(voice.track, face.track)
        for report in self._reports:
            if report.given_to is voice:
                report.given_to, report.meanings[face] = face, report.meanings[voice]
            if report.event.track == voice.track:
                report.event = replace(report.event, track=face.track)
        for entry in self._transcript.entries.values():
            entry.speaker = face if entry.speaker is voice else entry.speaker

    def close(self) -> None:
        """Leave all events where they are, and forget them."""
        self._reports.clear()

    def _speaker_of(
        self, report: _Report, encounters: Mapping[str, Encounter]
    ) -> tuple[Encounter | None, float]:
        if report.event.track or report.entry is None:
            track = report.event.track or self.users.at(report.event.stamp)
            return encounters.get(track or NAMES_ONLY), 1.0
        certainty, speaker = report.entry.source.certainty, report.entry.speaker
        if certainty >= SURELY_SPOKE or list(encounters.values()) == [speaker]:
            return speaker, 1.0
        return (speaker, round(certainty, 1)) if certainty > 0.5 else (None, 1.0)

    def _transcribe(self, report: _Report, entry: Entry | None) -> None:
        before, report.entry = report.entry, entry
        if before is not entry and report.event.kind == "said":
            for one in filter(None, (before, entry)):
                one.text = " ".join(r.event.text for r in self._reports if r.entry is one).strip()

    def _give(self, report: _Report, encounter: Encounter | None, certainty: float) -> None:
        if report.given_to:
            report.given_to.belief.take(lambda event: any(event is one for one in report.given))
        report.given_to, report.certainty, report.given = encounter, certainty, []
        if encounter:
            # What an answer means depends on the question, which it then changes.
            if encounter not in report.meanings:
                report.meanings[encounter] = events_in(
                    report.event, encounter.belief, self._language
                )
            report.given = [_weakened(one, certainty) for one in report.meanings[encounter]]
            for event in report.given:
                encounter.belief.hear(event)


def _weakened(event: DialogueEvent, certainty: float) -> DialogueEvent:
    """Words that may be someone else's settle nothing: they count as a name half heard."""
    if certainty == 1:
        return event
    kind = "spoken" if event.kind in ("spelled", "confirmed") else event.kind
    return replace(event, kind=kind, confidence=(event.confidence or 1.0) * certainty)
