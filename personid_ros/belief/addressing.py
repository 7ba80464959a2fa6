"""Gives each dialogue event to the person whom it is from, and moves it if that is revised."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from personid_ros.belief.encounter import NAMES_ONLY, Encounter
from personid_ros.belief.name_events import events_in
from personid_ros.belief.transcript import Entry, Transcript
from personid_ros.belief.user_history import UserHistory
from personid_ros.values import REVISED_FOR, SURELY_SPOKE, DialogueEvent, Turn

# All in seconds.
_ONSET = 0.25  # a stamp this soon after an utterance's start may be the end of the one before
_AFTER_END, _TEXT_AFTER_END = 1.0, 5.0  # how late a stamp may be; a transcript often has none
_NEAR_END = 0.7  # an interruption cuts an utterance short by up to this
_WAIT = 1.0  # for speech at the stamp to be scored
_LONG_WAIT = 5.0  # and for it to end, if the speaker could be another
_STILL_TALKING = 0.3
_UNCLEAR = 0.7  # the probability of the likelier of two utterances that an event could report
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

    def utterances_at(self, event: DialogueEvent) -> list[Entry]:
        """The utterances that an event could report, oldest first."""
        latest = _TEXT_AFTER_END if event.kind == "said" else _AFTER_END
        found = (
            entry
            for entry in self._transcript.entries.values()
            if entry.source.start + _ONSET < event.stamp < entry.source.stamp + latest
            and event.track in ("", entry.source.track, entry.speaker and entry.speaker.track)
        )
        return sorted(found, key=lambda entry: entry.source.start)

    def settle(self, encounters: Mapping[str, Encounter], now: float) -> list[DialogueEvent]:
        """Bring each event to its speaker's belief.

        Return those that are now surely someone's, and with no track those that no longer are.
        """
        while self._reports and abs(now - self._reports[0].arrived) > REVISED_FOR:
            self._reports.popleft()
        sure = []
        for report in self._reports:
            event = report.event
            if report.given_to and report.given_to.track not in (NAMES_ONLY, *encounters):
                continue  # it stays theirs when they leave
            timeout = _LONG_WAIT if event.kind == "said" or len(encounters) > 1 else _WAIT
            waiting = now - report.arrived < timeout and self.awaits_speech(event.stamp, now)
            if waiting and not (event.track or report.given_to):
                continue
            entry, fit = self._reported(report)
            self._transcribe(report, entry)
            encounter, certainty = self._speaker_of(report, fit, encounters)
            if (encounter, certainty) != (report.given_to, report.certainty):
                if report.certainty == 1:
                    sure += [replace(one, track="") for one in report.given]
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

    def _reported(self, report: _Report) -> tuple[Entry | None, float]:
        """The utterance that it reports, and how sure that is."""
        stamp, found = report.event.stamp, self.utterances_at(report.event)
        if not found:
            return None, 1.0
        last = found[-1].source
        if last.stamp > report.arrived + _STILL_TALKING:
            # A recogniser cannot have written down speech that had yet to end.
            taken = [other.entry for other in self._reports if other is not report]
            for entry in found[-2:-1]:
                if stamp < entry.source.stamp + 2 * _AFTER_END and not any(
                    entry is e for e in taken
                ):
                    return entry, 1.0 if last.start > entry.source.stamp else _UNCLEAR
            return found[-1], _UNCLEAR if last.stamp > report.arrived + _AFTER_END else 1.0
        nearest = min(found, key=lambda entry: abs(entry.source.stamp - stamp))
        return nearest if abs(nearest.source.stamp - stamp) < _NEAR_END else found[-1], 1.0

    def _speaker_of(
        self, report: _Report, fit: float, encounters: Mapping[str, Encounter]
    ) -> tuple[Encounter | None, float]:
        if report.event.track or report.entry is None:
            track = report.event.track or self.users.at(report.event.stamp)
            return encounters.get(track or NAMES_ONLY), 1.0
        certainty, speaker = fit * report.entry.source.certainty, report.entry.speaker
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
