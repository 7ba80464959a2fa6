"""The `voice_id` stage: audio in, turns and lists for each speaker out."""

import math
from dataclasses import replace

import numpy as np

from personid_ros import topics
from personid_ros.fusion.calibration import Calibration, load_calibration
from personid_ros.fusion.layer import Layer
from personid_ros.fusion.matcher import Matcher
from personid_ros.topics import Message
from personid_ros.track_names import TrackNames
from personid_ros.values import (
    SAMPLE_RATE,
    Gallery,
    NBest,
    Reset,
    RobotSpeech,
    Sample,
    SampleRequest,
    Samples,
    Sound,
)
from personid_ros.voice.backends import load_voice_encoder
from personid_ros.voice.listener import Listener, Utterance
from personid_ros.voice.options import VoiceOptions
from personid_ros.voice.speaker import Speaker

_NEIGHBOURS = 8
_LEAN = 5.0  # people have several voices, and the plain mean of those is none of them
_MOST_SPEAKERS = 8
_ECHO = 0.3  # seconds for which the robot's voice rings on
_AUDIO_STOPPED = 1.0
_REPEAT = 1.0
_BACKS, _LEANS, _RULES_OUT = 3.0, 0.5, -2.0  # evidence
_IF_AGREED = 0.3  # of the similarity that one speaker needs otherwise


class VoiceId:
    """Groups turns by speaker, and ranks the enrolled people for each."""

    def __init__(self, listener: Listener, options: VoiceOptions, calibration: Calibration) -> None:
        """Start with nobody enrolled."""
        self.encoder = listener.encoder
        self._listener, self._longest = listener, options.concatenated_seconds
        layer = Layer(topics.VOICE_TURN.name, options.method, calibration)
        self._matcher = Matcher(
            self.encoder, layer, calibration, neighbours=_NEIGHBOURS, lean=_LEAN
        )
        self._names = TrackNames("v")
        self._speakers: list[Speaker] = []  # the latest last
        self._robot_from = self._robot_until = -math.inf
        self._heard = self._repeated = -math.inf

    def on_sound(self, sound: Sound) -> list[Message]:
        """Listen to the next stretch of audio, but not to the robot itself."""
        self._heard = sound.stamp + len(sound.samples) / SAMPLE_RATE
        if self._heard > self._robot_from and sound.stamp < self._robot_until:
            times = sound.stamp + np.arange(len(sound.samples)) / SAMPLE_RATE
            others = (times < self._robot_from) | (times >= self._robot_until)
            sound = Sound(sound.stamp, sound.samples * others)
        return self._each(self._listener.hear(sound))

    def on_robot_speech(self, speech: RobotSpeech) -> list[Message]:
        """Note when the robot talks."""
        if speech.speaking == (self._robot_until == math.inf):
            return []
        if speech.speaking and speech.stamp > self._robot_until:
            self._robot_from = speech.stamp
        self._robot_until = math.inf if speech.speaking else speech.stamp + _ECHO
        return []

    def on_utterance(self, utterance: Utterance) -> list[Message]:
        """Add a piece of speech to its speaker's, and score it alone and with the rest."""
        if utterance.sample is None:
            return [topics.VOICE_TRACKS(utterance.turn)]
        speaker, single = self._speaker_of(utterance, utterance.sample)
        speaker.add(utterance, utterance.sample)
        speaker.embed_as_one(self.encoder)
        speaker.turn = replace(utterance.turn, track=speaker.track)
        others = [other for other in self._speakers if other is not speaker]
        self._speakers = [*others, speaker][-_MOST_SPEAKERS:]
        self._repeated = speaker.turn.stamp
        return [topics.VOICE_SINGLE(replace(single, track=speaker.track)), *self._report(speaker)]

    def on_gallery(self, gallery: Gallery) -> list[Message]:
        """Score every speaker against the new gallery at once."""
        self._matcher.set_gallery(gallery)
        return [topics.VOICE_TURN(self._rank(speaker)) for speaker in self._speakers]

    def on_sample_request(self, request: SampleRequest) -> list[Message]:
        """Hand over a track's speech, if it is a voice's."""
        return [
            topics.SAMPLES(Samples(request.stamp, request.track, speaker.samples))
            for speaker in self._speakers
            if speaker.track == request.track
        ]

    def tick(self, now: float) -> list[Message]:
        """End a turn that the audio broke off, and repeat the latest for restarted nodes."""
        messages = []
        if now - self._heard > _AUDIO_STOPPED and self._heard > -math.inf:
            self._heard = -math.inf
            messages = self._each(self._listener.flush())
        if self._speakers and now - self._repeated >= _REPEAT:
            self._repeated = now
            messages += self._report(self._speakers[-1])
        return messages

    def on_reset(self, reset: Reset) -> list[Message]:
        """Drop speakers and their speech."""
        self._speakers = [s for s in self._speakers if reset.tracks and s.track not in reset.tracks]
        if not reset.tracks:
            self._listener.reset()
            self._heard = self._robot_from = -math.inf
            if self._robot_until < math.inf:
                self._robot_until = min(self._robot_until, reset.stamp + _ECHO)
        return []

    def _each(self, utterances: list[Utterance]) -> list[Message]:
        return [message for one in utterances for message in self.on_utterance(one)]

    def _speaker_of(self, utterance: Utterance, sample: Sample) -> tuple[Speaker, NBest]:
        alone = Speaker("", self._longest)
        alone.add(utterance, sample)
        alone.turn = utterance.turn
        single = self._rank(alone)
        alike = {one: alone.similarity(one, self._matcher.cleaned) for one in self._speakers}
        for speaker in sorted(alike, key=alike.__getitem__)[-1:]:
            earlier = self._rank(speaker)
            needed = self.encoder.same_track * (_IF_AGREED if _agree(earlier, single) else 1.0)
            if alike[speaker] >= needed and not _disagree(earlier, single):
                return speaker, single
        return Speaker(self._names.new(utterance.turn.start), self._longest), single

    def _rank(self, speaker: Speaker) -> NBest:
        stamp = speaker.turn.stamp
        return self._matcher.rank(stamp, speaker.track, speaker.vector, speaker.quality)

    def _report(self, speaker: Speaker) -> list[Message]:
        return [topics.VOICE_TRACKS(speaker.turn), topics.VOICE_TURN(self._rank(speaker))]


def _agree(one: NBest, other: NBest) -> bool:
    """Whether both lists lean towards the same person."""
    return any(
        first.person_id == second.person_id and min(first.voice, second.voice) > _LEANS
        for first, second in zip(one.hypotheses[:1], other.hypotheses[:1], strict=False)
    )


def _disagree(one: NBest, other: NBest) -> bool:
    """Whether either list backs a person whom the other rules out."""
    for sure, doubter in ((one, other), (other, one)):
        if sure.hypotheses and (best := sure.hypotheses[0]).voice > _BACKS:
            views = {hypothesis.person_id: hypothesis.voice for hypothesis in doubter.hypotheses}
            if views.get(best.person_id, doubter.voice_rest) < _RULES_OUT:
                return True
    return False


def build(options: VoiceOptions) -> VoiceId:
    """Build `voice_id`."""
    listener = Listener(load_voice_encoder(options), gap=options.turn_gap)
    return VoiceId(listener, options, load_calibration(options.calibration))
