"""The `voice_id` stage: audio in, turns and lists for each speaker out."""

import math
from dataclasses import replace

import numpy as np

from personid_ros import topics
from personid_ros.core.track_names import TrackNames
from personid_ros.scoring import azimuths
from personid_ros.scoring.calibration import SAME_SPEAKER, Calibration, load_calibration
from personid_ros.scoring.knn import matcher_class
from personid_ros.scoring.logit import log_odds
from personid_ros.scoring.methods import layer_for
from personid_ros.topics import Message
from personid_ros.values import (
    SAMPLE_RATE,
    Bearing,
    Gallery,
    NBest,
    Reset,
    RobotSpeech,
    SampleRequest,
    Samples,
    Sound,
    Turn,
)
from personid_ros.voice.backends import load_voice_encoder
from personid_ros.voice.direction import DirectionFinder
from personid_ros.voice.options import VoiceOptions
from personid_ros.voice.segmenter import Segment, Segmenter
from personid_ros.voice.speaker import Speaker

_NEIGHBOURS = 8
_LEAN = 5.0  # people have several voices, and the plain mean of those is none of them
_MOST_SPEAKERS = 8
_ECHO = 0.3  # seconds for which the robot's voice rings on
_AUDIO_STOPPED = 1.0
_REPEAT = 1.0
# Log odds that speech is the last speaker's, from turn-taking alone: within a turn, and after one.
_STAYS, _GOES_ON = 3.0, 0.0
# A wrong join spoils a speaker's embedding, whereas fusion can join two tracks later.
_JOINS_FROM = 1.0
_SUREST = 7.0  # the fitting data cannot show rarer errors


class VoiceId:
    """Groups turns by speaker, and ranks the enrolled people for each."""

    def __init__(
        self, segmenter: Segmenter, options: VoiceOptions, calibration: Calibration
    ) -> None:
        """Start with nobody enrolled."""
        self.encoder = segmenter.encoder
        self._segmenter, self._longest = segmenter, options.concatenated_seconds
        layer = layer_for(topics.VOICE_TURN.name, options.method, calibration)
        self._matcher = matcher_class(self.encoder)(
            self.encoder, layer, calibration, neighbours=_NEIGHBOURS, lean=_LEAN
        )
        self._same_speaker = calibration[self.encoder.backend].evidence.get(SAME_SPEAKER, {})
        self._names, self._directions = TrackNames("v"), DirectionFinder(options)
        self._speakers: list[Speaker] = []  # the latest last
        self._robot_from = self._robot_until = -math.inf
        self._heard = self._repeated = -math.inf

    @property
    def fault(self) -> str:
        """What is wrong with the microphones, if anything."""
        return self._directions.fault

    def on_bearing(self, bearing: Bearing) -> list[Message]:
        """Take a driver's estimate of where sound comes from."""
        self._directions.add_bearing(bearing)
        return []

    def on_sound(self, sound: Sound) -> list[Message]:
        """Listen to the next stretch of audio, but not to the robot itself."""
        self._heard = sound.stamp + len(sound.samples) / SAMPLE_RATE
        self._directions.hear(sound)
        if self._heard > self._robot_from and sound.stamp < self._robot_until:
            times = sound.stamp + np.arange(len(sound.samples)) / SAMPLE_RATE
            others = (times < self._robot_from) | (times >= self._robot_until)
            sound = Sound(sound.stamp, sound.samples * others)
        return self._each(self._segmenter.hear(sound))

    def on_robot_speech(self, speech: RobotSpeech) -> list[Message]:
        """Note when the robot talks."""
        if speech.speaking == (self._robot_until == math.inf):
            return []
        if speech.speaking and speech.stamp > self._robot_until:
            self._robot_from = speech.stamp
        self._robot_until = math.inf if speech.speaking else speech.stamp + _ECHO
        return []

    def on_segment(self, segment: Segment) -> list[Message]:
        """Add a piece of speech to its speaker's, and score it alone and with the rest."""
        segment = replace(segment, turn=self._directions.located(segment.turn))
        if segment.sample is None:
            turn = replace(segment.turn, same_speaker=self._turn_taking(segment.turn))
            return [topics.VOICE_TRACKS(turn)]
        alone = Speaker("", self._longest)
        alone.add(segment, segment.sample)
        single, odds = self._rank(alone), self._same_speaker_odds(alone)
        speaker = max(self._speakers, key=lambda one: odds[one.track], default=None)
        if speaker is None or odds[speaker.track] < _JOINS_FROM:
            speaker = Speaker(self._names.new(segment.turn.start), self._longest)
        speaker.add(segment, segment.sample)
        speaker.embed_as_one(self.encoder)
        speaker.turn = replace(segment.turn, track=speaker.track, same_speaker=odds)
        others = [other for other in self._speakers if other is not speaker]
        self._speakers = [*others, speaker][-_MOST_SPEAKERS:]
        self._repeated = speaker.turn.stamp
        return [topics.VOICE_SINGLE(replace(single, track=speaker.track)), *self._report(speaker)]

    def on_gallery(self, gallery: Gallery) -> list[Message]:
        """Score every speaker against the new gallery at once."""
        self._matcher.set_gallery(gallery)
        return [topics.VOICE_TURN(self._rank(speaker)) for speaker in self._speakers]

    def on_sample_request(self, request: SampleRequest) -> list[Message]:
        """Hand over a voice track's speech, or else any speech within the request's spans."""
        owners = [speaker for speaker in self._speakers if speaker.track == request.track]
        if not owners:
            return []
        spans = list(zip(request.spans[::2], request.spans[1::2], strict=False))
        samples = [
            sample
            for speaker in (self._speakers if spans else owners)
            for turn, sample in speaker.samples
            if not spans or any(start < (turn.start + turn.stamp) / 2 < end for start, end in spans)
        ]
        if not all(self._matcher.space.usable(samples)):
            return [topics.SAMPLES(Samples(request.stamp, request.track, (), "unclear_sound"))]
        samples.sort(key=lambda sample: -len(sample.data))
        return [topics.SAMPLES(Samples(request.stamp, request.track, tuple(samples)))]

    def tick(self, now: float) -> list[Message]:
        """End a turn that the audio broke off, and repeat the latest for restarted nodes."""
        messages = []
        if now - self._heard > _AUDIO_STOPPED and self._heard > -math.inf:
            self._heard = -math.inf
            messages = self._each(self._segmenter.flush())
        if self._speakers and now - self._repeated >= _REPEAT:
            self._repeated = now
            messages += self._report(self._speakers[-1])
        return messages

    def on_reset(self, reset: Reset) -> list[Message]:
        """Drop speakers and their speech."""
        self._speakers = [s for s in self._speakers if reset.tracks and s.track not in reset.tracks]
        if not reset.tracks:
            self._segmenter.reset()
            self._directions.reset()
            self._heard = self._robot_from = -math.inf
            if self._robot_until < math.inf:
                self._robot_until = min(self._robot_until, reset.stamp + _ECHO)
        return []

    def _each(self, segments: list[Segment]) -> list[Message]:
        return [message for one in segments for message in self.on_segment(one)]

    def _turn_taking(self, turn: Turn) -> dict[str, float]:
        return {
            last.track: _STAYS if turn.continues(last.turn) else _GOES_ON
            for last in self._speakers[-1:]
        }

    def _same_speaker_odds(self, alone: Speaker) -> dict[str, float]:
        prior, odds = self._turn_taking(alone.turn), {}
        for other in self._speakers:
            heard = log_odds(self._same_speaker, alone.compared(other, self._matcher.space.cleaned))
            heard += azimuths.same_speaker(alone.turn.directions, other.turn.directions)
            odds[other.track] = min(max(heard + prior.get(other.track, 0.0), -_SUREST), _SUREST)
        return odds

    def _rank(self, speaker: Speaker) -> NBest:
        stamp = speaker.turn.stamp
        speech = [np.asarray(sample.data, np.float32) for _, sample in speaker.samples]
        return self._matcher.rank(stamp, speaker.track, speaker.vector, speaker.quality, speech)

    def _report(self, speaker: Speaker) -> list[Message]:
        return [topics.VOICE_TRACKS(speaker.turn), topics.VOICE_TURN(self._rank(speaker))]


def build(options: VoiceOptions) -> VoiceId:
    """Build `voice_id`."""
    segmenter = Segmenter(load_voice_encoder(options), gap=options.turn_gap)
    return VoiceId(segmenter, options, load_calibration(options.calibration))
