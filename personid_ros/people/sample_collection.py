"""Follows one person who is present, and gathers the samples that are surely theirs."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain

from personid_ros.people.selection import seconds_of, unmixed, varied
from personid_ros.people.store import ENROLLED_SAMPLES
from personid_ros.topics import SAMPLE_REQUEST, Message
from personid_ros.values import (
    MODALITIES,
    SURELY_THEIRS,
    Floats,
    Modality,
    Sample,
    SampleRequest,
    Samples,
    UserId,
    Utterance,
)

ADVICE = {
    "come_into_view": "Come into the camera's view.",
    "come_closer": "Come closer.",
    "face_the_camera": "Look at the camera.",
    "more_light": "Turn towards the light.",
    "turn_a_little": "Turn your head a little.",
    "keep_talking": "Keep talking.",
    "speak_alone": "Talk while everyone else is quiet.",
    "unclear_picture": "The camera's picture is too poor to tell people apart.",
    "unclear_sound": "The microphone's sound is too distorted to tell people apart.",
}

_ENOUGH_FACES = 3
_ENOUGH_SPEECH = 4.0
_LEAST_SPEECH = 1.5
_ASK_EVERY = 0.5
_INTERRUPTS = 0.3  # seconds, within which someone else's speech may run into theirs


class SampleCollector:
    """Stays with the person it began with, whoever becomes the user. It keeps nothing on disk."""

    def __init__(
        self, belief: UserId, modalities: Collection[Modality], utterances: Iterable[Utterance]
    ) -> None:
        """Follow the person of `belief`, in these modalities only. `utterances` is a live view."""
        self.belief = belief
        self.modalities = modalities
        self._utterances = utterances
        self._spans_asked: set[tuple[float, float]] = set()
        self._spans_held = self._spans_asked
        self._latest: dict[Modality, Samples] = {}
        self._asked = float("-inf")
        self._rivals: dict[str, list[Floats]] = {}  # others' templates, by voice track

    def follow(self, people: Iterable[UserId]) -> bool:
        """Take the newest belief about this person from `people`; false if they have gone."""
        before = self.belief.presence
        for belief in people:
            now = belief.presence
            # Someone who was only heard takes their face's track on coming into view.
            appeared = now.voice_track == before.track and now.voice_certainty >= SURELY_THEIRS
            if now.track == before.track or appeared:
                self.belief = belief
                return True
        return False

    def track(self, modality: Modality) -> str:
        """Return the track to learn from, or nothing if there is doubt about whose it is."""
        presence = self.belief.presence
        if modality not in self.modalities:
            return ""
        if modality == "face":
            return "" if presence.still else presence.face_track
        return presence.voice_track if self._spans(SURELY_THEIRS) else ""

    def ask(self, now: float) -> list[Message]:
        """Ask for fresh samples, if it is time."""
        if now - self._asked < _ASK_EVERY:
            return []
        self._asked = now
        self._spans_asked = self._spans(SURELY_THEIRS)
        spans = {"face": (), "voice": tuple(chain(*sorted(self._spans_asked)))}
        # The others' speech is asked for first, so that it is there to compare with.
        return self._ask_rivals(now) + [
            SAMPLE_REQUEST(SampleRequest(now, track, spans[modality]))
            for modality in sorted(self.modalities)
            if (track := self.track(modality))
        ]

    def _ask_rivals(self, now: float) -> list[Message]:
        own, spans = self.belief.presence, defaultdict[str, list[float]](list)
        for one in self._utterances if self.track("voice") else ():
            other = one.speaker.presence
            apart = other.track != own.track and other.voice_track not in ("", own.voice_track)
            if apart and one.certainty >= SURELY_THEIRS:
                spans[other.voice_track] += one.start, one.stamp
        self._rivals = {track: self._rivals.get(track, []) for track in spans}
        return [SAMPLE_REQUEST(SampleRequest(now, t, tuple(times))) for t, times in spans.items()]

    def take(self, samples: Samples) -> None:
        """Hold these samples in place of earlier ones, if they are this person's."""
        if samples.track in self._rivals:
            self._rivals[samples.track] = [sample.vector for sample in samples.samples]
        for modality in self.modalities:
            if samples.track and samples.track == self.track(modality):
                self._latest[modality] = samples
                if modality == "voice":
                    self._spans_held = self._spans_asked

    def is_waiting(self) -> bool:
        """Whether a first answer has yet to come from a node that was asked."""
        return any(self.track(one) and one not in self._latest for one in self.modalities)

    def _spans(self, certainty: float) -> set[tuple[float, float]]:
        """When they spoke, with at least this certainty."""
        return {
            (one.start, one.stamp)
            for one in self._utterances
            if one.speaker.presence.track == self.belief.presence.track
            and one.certainty >= certainty
        }

    def _samples(self, modality: Modality) -> Samples:
        """Return the latest samples, provided that they are still surely this person's."""
        revised = modality == "voice" and not self._spans_held <= self._spans(SURELY_THEIRS)
        latest = self._latest.get(modality)
        return latest if latest and self.track(modality) and not revised else Samples(0.0, "")

    def usable(self, modalities: Iterable[Modality] = MODALITIES) -> list[Sample]:
        """Return varied samples of each modality that has enough to know the person by."""
        usable = []
        for modality in modalities:
            offered = self._samples(modality)
            rivals = self._rivals.values() if modality == "voice" else ()
            chosen = varied(unmixed(offered.samples, rivals), ENROLLED_SAMPLES[modality])
            if modality == "face" or seconds_of(chosen) >= _LEAST_SPEECH:
                usable += chosen
        return usable

    def advice(self) -> tuple[str, ...]:
        """Return keys of `ADVICE` for what a full enrolment still lacks."""
        advice = (
            self._face_advice() if "face" in self.modalities else "",
            self._voice_advice() if "voice" in self.modalities else "",
        )
        return tuple(filter(None, advice))

    def _face_advice(self) -> str:
        if not self.track("face"):
            return "turn_a_little" if self.belief.presence.still else "come_into_view"
        if "face" not in self._latest or len(self.usable(["face"])) >= _ENOUGH_FACES:
            return ""
        return self._samples("face").advice or "turn_a_little"

    def _voice_advice(self) -> str:
        if seconds_of(self.usable(["voice"])) >= _ENOUGH_SPEECH or self.is_waiting():
            return ""
        theirs = self._spans(0.0)
        interrupted = any(
            other.start < end + _INTERRUPTS and start < other.stamp + _INTERRUPTS
            for start, end in theirs - self._spans(SURELY_THEIRS)
            for other in self._utterances
            if (other.start, other.stamp) not in theirs
        )
        return self._samples("voice").advice or ("speak_alone" if interrupted else "keep_talking")
