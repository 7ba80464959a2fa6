"""Gives each dialogue event to the person whom it is from, and moves it if that is revised."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import permutations

from personid_ros.belief.alignment import Stamp, align, likelihood
from personid_ros.belief.encounter import NAMES_ONLY, Encounter
from personid_ros.belief.name_events import events_in
from personid_ros.belief.names import fold
from personid_ros.belief.sentences import read_sentence
from personid_ros.belief.transcript import Entry, Transcript
from personid_ros.belief.user_history import UserHistory
from personid_ros.values import REVISED_FOR, SURELY_SPOKE, SURELY_THEIRS, DialogueEvent, Turn

# All in seconds.
_SAME_END = 0.5  # a stamp this soon after an utterance's end needs no later speech to explain it
_IN_TRANSIT = 0.15  # an event that arrives this soon after its stamp may have had none
_NO_PAUSE = 0.1  # the shortest `turn_gap`
_WAIT = 1.0  # for speech at the stamp to be scored
_LONG_WAIT = 5.0  # and for it to end, if the speaker could be another
_MOST_REPORTS = 64
_SECOND_NAME = 0.1  # assumed: how often someone who has just given a name gives a different one


@dataclass(eq=False)
class _Report:
    event: DialogueEvent
    arrived: float
    stamp: Stamp
    entry: Entry | None = None
    fit: float = 1.0  # the probability that it reports the speaker of `entry`
    given_to: Encounter | None = None
    weight: float = 0.0  # with which it counts in their belief
    sure: bool = False  # whether it has been published as theirs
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
            # `voice_id` repeats its last whole piece while a later one is under way.
            self._heard_until = max(self._heard_until, turn.stamp)

    def add(self, event: DialogueEvent, now: float) -> None:
        """Take an event. `settle` passes it on."""
        is_sentence = event.kind == "said"
        told = read_sentence(event.text, language=self._language) if is_sentence else [event]
        own = (one for one in told if one.kind in ("spoken", "spelled"))
        names = next(((fold(one.first_name), fold(one.last_name)) for one in own), ("", ""))
        stamp = Stamp(event.stamp, is_sentence, now - event.stamp < _IN_TRANSIT, names)
        self._reports.append(_Report(event, now, stamp))

    def awaits_speech(self, stamp: float, now: float) -> bool:
        """Whether an event's stamp lies in speech that has not been attributed yet."""
        ends = (entry.source.stamp for entry in self._transcript.entries.values())
        attributed = max(ends, default=-math.inf) + _SAME_END
        unscored = attributed < min(stamp, self._heard_until) and stamp < self._heard_until + _WAIT
        return unscored and now < self._heard_until + _WAIT

    def follows_speech(self, event: DialogueEvent) -> bool:
        """Whether there is an utterance that an event could report."""
        stamp = Stamp(event.stamp, event.kind == "said")
        return any(likelihood(stamp, one.source) for one in self._utterances(event.track))

    def settle(self, encounters: Mapping[str, Encounter], now: float) -> list[DialogueEvent]:
        """Bring each event to its speaker's belief.

        Return those that are now surely someone's, and with no track those that no longer are.
        """
        # An event still tells where the next belongs when its own speaker is final.
        while self._reports and abs(now - self._reports[0].arrived) > 2 * REVISED_FOR:
            self._reports.popleft()
        reports = [one for one in self._reports if not self._is_waiting(one, encounters, now)]
        open_reports = [one for one in reports if abs(now - one.arrived) <= REVISED_FOR]
        self._align(reports, open_reports)
        news = []
        for report in open_reports:
            if report.given_to and report.given_to.track not in (NAMES_ONLY, *encounters):
                continue  # it stays theirs when they leave
            encounter, certainty = self._speaker_of(report, encounters)
            weight = 1.0 if certainty >= SURELY_SPOKE else round(certainty, 1)
            # A belief is weighed against face and voice, whereas a published name may be stored.
            sure = self._given_other_names(report, certainty, encounters) >= SURELY_THEIRS
            if report.sure and not (sure and encounter is report.given_to):
                news += [replace(one, track="") for one in report.given]
                report.sure = False
            if (encounter, weight) != (report.given_to, report.weight):
                self._give(report, encounter, weight)
            if encounter and sure and not report.sure:
                news += [replace(one, track=encounter.track) for one in report.given]
                report.sure = True
        return news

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

    def _is_waiting(self, report: _Report, encounters: Mapping[str, Encounter], now: float) -> bool:
        event = report.event
        timeout = _LONG_WAIT if event.kind == "said" or len(encounters) > 1 else _WAIT
        is_open = not (event.track or report.given_to) and now - report.arrived < timeout
        return is_open and self.awaits_speech(event.stamp, now)

    def _utterances(self, track: str) -> list[Entry]:
        """Those of one track, or everyone's, oldest first."""
        found = (
            entry
            for entry in self._transcript.entries.values()
            if track in ("", entry.source.track, entry.speaker and entry.speaker.track)
        )
        return sorted(found, key=lambda entry: entry.source.start)

    def _align(self, reports: list[_Report], open_reports: list[_Report]) -> None:
        """Find the utterance that each open one reports."""
        for track in {one.event.track for one in open_reports}:
            entries = self._utterances(track)
            own = sorted((r for r in reports if r.event.track == track), key=lambda r: r.stamp)
            posterior = align([one.stamp for one in own], [one.source for one in entries])
            for report, row in zip(own, posterior, strict=True):
                if report not in open_reports:
                    continue
                best = entries[row.argmax()] if row.any() else None
                self._transcribe(report, best)
                report.fit = sum(
                    share * entry.source.certainty
                    for share, entry in zip(row.tolist(), entries, strict=True)
                    if best and entry.speaker is best.speaker
                )
            # Two names in one stretch of speech show that it had two speakers, in an unknown order.
            for one, other in permutations(own, 2):
                if _run_together(one.entry, other.entry) and one.stamp.contradicts(other.stamp):
                    one.fit = min(one.fit, 0.5)

    def _speaker_of(
        self, report: _Report, encounters: Mapping[str, Encounter]
    ) -> tuple[Encounter | None, float]:
        """Whom it is likeliest from, and the probability of that."""
        event = report.event
        if event.track or report.entry is None:
            track = event.track or self.users.at(event.stamp)
            # A sentence whose speech went unheard may as well be a bystander's.
            guessed = event.kind == "said" and not event.track and len(encounters) > 1
            return encounters.get(track or NAMES_ONLY), SURELY_SPOKE if guessed else 1.0
        if list(encounters.values()) == [report.entry.speaker]:
            return report.entry.speaker, 1.0
        return (report.entry.speaker, round(report.fit, 3)) if report.fit > 0.5 else (None, 0.0)

    def _given_other_names(
        self, report: _Report, certainty: float, encounters: Mapping[str, Encounter]
    ) -> float:
        """Revise the certainty by Bayes' rule, if everyone else has surely given another name."""
        speakers = (
            self._speaker_of(one, encounters)
            for one in self._reports
            if one.given_to
            and one.stamp.contradicts(report.stamp)
            and abs(one.arrived - report.arrived) < REVISED_FOR
        )
        named = {speaker for speaker, theirs in speakers if theirs >= SURELY_THEIRS}
        if report.entry and named == set(encounters.values()) - {report.entry.speaker}:
            return certainty / (certainty + (1 - certainty) * _SECOND_NAME)
        return certainty

    def _transcribe(self, report: _Report, entry: Entry | None) -> None:
        before, report.entry = report.entry, entry
        if before is not entry and report.event.kind == "said":
            for one in filter(None, (before, entry)):
                one.text = " ".join(r.event.text for r in self._reports if r.entry is one).strip()

    def _give(self, report: _Report, encounter: Encounter | None, weight: float) -> None:
        if report.given_to:
            report.given_to.belief.take(lambda event: any(event is one for one in report.given))
        report.given_to, report.weight, report.given = encounter, weight, []
        if encounter:
            # What an answer means depends on the question, which it then changes.
            if encounter not in report.meanings:
                report.meanings[encounter] = events_in(
                    report.event, encounter.belief, self._language
                )
            report.given = [_weakened(one, weight) for one in report.meanings[encounter]]
            for event in report.given:
                encounter.belief.hear(event)


def _run_together(one: Entry | None, other: Entry | None) -> bool:
    """Whether they are taken for one speaker's, with no pause between them."""
    if not (one and other and one.speaker is other.speaker):
        return False
    later_start = max(one.source.start, other.source.start)
    return later_start - min(one.source.stamp, other.source.stamp) < _NO_PAUSE


def _weakened(event: DialogueEvent, weight: float) -> DialogueEvent:
    """Words that may be someone else's settle nothing: they count as a name half heard."""
    if weight == 1:
        return event
    kind = "spoken" if event.kind in ("spelled", "confirmed") else event.kind
    return replace(event, kind=kind, confidence=(event.confidence or 1.0) * weight)
