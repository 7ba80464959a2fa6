"""What the robot perceives of two guests at a reception, and whose each sample really is."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from personid_ros.evaluation.conversation_cache import Scene
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.simulation.audio import Acoustics
from personid_ros.evaluation.simulation.clips import Talker
from personid_ros.evaluation.simulation.conversations import FRAME_RATE, NEAR, Conversation, Cue
from personid_ros.evaluation.simulation.visits import Visit
from personid_ros.evaluation.trials import Trial
from personid_ros.face.tracker import Observation
from personid_ros.values import SAMPLE_RATE, Gallery, Sample
from personid_ros.voice.segmenter import Segment

_LINGER = 9.0  # seconds of silence, in which enrolments can end
_BEFORE_ANSWER = 0.6


class ReceptionScene:
    """A conversation, which answers and silences can then prolong."""

    def __init__(
        self, scene: Scene, cache: FeatureCache, sound: Acoustics, rng: np.random.Generator
    ) -> None:
        """`opening` is the conversation of `scene`, and a silence."""
        self._script, self._cache, self._sound, self._rng = scene.conversation, cache, sound, rng
        self._owners: dict[bytes, Talker] = {}  # by template
        self.cues = self._script.cues
        self.faces = {  # by track
            one.track: self._script.at(one.box)
            for observation in scene.observations
            for one in observation.tracks.faces
        }
        observations = list(map(self._with_pixels, scene.observations))
        self._last = observations[-1].tracks
        segments = [(time, self._with_audio(one, self.cues)) for time, one in scene.segments]
        silence = self.silence(_LINGER)
        self.opening = replace(
            silence, observations=[*observations, *silence.observations], segments=segments
        )

    def silence(self, seconds: float) -> Trial:
        """Go on with nobody speaking."""
        stamps = self._last.stamp + np.arange(0.1, seconds, 0.1)
        return self._next([Observation(replace(self._last, stamp=t)) for t in stamps.tolist()])

    def answer(self, talker: Talker) -> tuple[float, Trial]:
        """Go on with a new line of one guest's, if they have one, and say when it ends."""
        cue = Cue(_BEFORE_ANSWER, talker, (talker.spare or talker.lines)[0])
        other = next(one for one in self._script.places if one is not talker)
        script = Conversation((cue,), {talker: 0.25, other: 0.75})
        cache, start, key = self._cache, self._last.stamp + 1 / FRAME_RATE, ("answer", talker.name)
        seed = [cache.seed, zlib.crc32(talker.name.encode())]
        camera = script.camera(NEAR, np.random.default_rng(seed))
        seen = cache.watch(
            (*key, other.name), lambda: Visit(script.seconds, camera, None).frames(rate=FRAME_RATE)
        )
        heard = cache.listen(
            (*key, self._sound),
            lambda: script.audio(self._sound, cache.ambience, np.random.default_rng(seed)),
        )
        observations = []
        for tracks in (one.tracks for one in seen):
            # The guests stay where they are, with their tracks, and only their mouths move.
            mouths = {script.at(one.box): one.mouth for one in tracks.faces if one.visible}
            faces = tuple(
                replace(one, mouth=mouths.get(self.faces[one.track], 0.0))
                for one in self._last.faces
            )
            observations.append(
                Observation(replace(self._last, stamp=start + tracks.stamp, faces=faces))
            )
        segments = [
            (start + time, _delayed(self._with_audio(one, [cue]), start)) for time, one in heard
        ]
        return start + cue.end, replace(self._next(observations), segments=segments)

    def owner(self, template: np.ndarray) -> Talker:
        """Whose a stored template is."""
        return self._owners[max(self._owners, key=lambda known: _cosine(known, template))]

    def _next(self, observations: Sequence[Observation]) -> Trial:
        self._last = observations[-1].tracks
        return Trial(self._last.stamp, observations, [], Gallery(1))

    def _with_pixels(self, observation: Observation) -> Observation:
        crop = self._rng.integers(0, 255, (112, 112, 3), np.uint8)
        views = {
            track: replace(view, sample=self._filled(view.sample, self.faces[track], crop))
            for track, view in observation.views.items()
        }
        return replace(observation, views=views)

    def _with_audio(self, segment: Segment, cues: Sequence[Cue]) -> Segment:
        turn, sample = segment.turn, segment.sample
        if not sample:
            return segment
        cue = max(cues, key=lambda one: min(one.end, turn.stamp) - max(one.start, turn.start))
        hiss = self._rng.normal(0, 0.1, round(segment.seconds * SAMPLE_RATE)).astype("f")
        data = sample.data if len(sample.data) else hiss
        return replace(segment, sample=self._filled(sample, cue.talker, data))

    def _filled(self, sample: Sample, owner: Talker, data: np.ndarray) -> Sample:
        """The cache keeps only templates, so stand-ins take the place of pixels and audio."""
        self._owners[sample.vector.tobytes()] = owner
        return replace(sample, data=data)


def _delayed(segment: Segment, seconds: float) -> Segment:
    turn = segment.turn
    return replace(
        segment, turn=replace(turn, start=turn.start + seconds, stamp=turn.stamp + seconds)
    )


def _cosine(known: bytes, template: np.ndarray) -> float:
    vector = np.frombuffer(known, np.float32)
    return float(vector @ template) if len(vector) == len(template) else -1.0
