"""Puts a scene to the posterior, and reads the answers back by track."""

import math

import numpy as np
from numpy.typing import NDArray

from personid_ros.fusion.av_offset import AvOffset
from personid_ros.fusion.direction import Directions
from personid_ros.fusion.posterior import Factors, Table, infer
from personid_ros.fusion.scene_state import SceneState, Speech
from personid_ros.fusion.sources import Sources
from personid_ros.scoring.open_set import Population
from personid_ros.values import MODALITIES, Attribution, Hypothesis, Point, Presence

_STRONGEST = 40.0  # an LLR beyond this changes nothing, and a crowd of them would underflow
_DIGITS = 2  # so that news of one person does not republish everyone else
_PLACES = 3  # the same for a probability


class Inference:
    """Who each track is, and where each voice and utterance came from."""

    def __init__(
        self, scene: SceneState, population: Population, offset: AvOffset, directions: Directions
    ) -> None:
        """Infer from all that `scene` holds."""
        self._scene, self.population, self._directions = scene, population, directions
        self.faces, self.voices = list(scene.faces), list(scene.voices())
        self._tracks = self.faces + self.voices
        self._candidates = population.candidates(map(scene.list_of, self._tracks))
        self._prior = np.array(population.log_prior(self._candidates))
        rows = [
            population.evidence(scene.list_of(track), modality, self._candidates)
            for modality, tracks in zip(MODALITIES, (self.faces, self.voices), strict=True)
            for track in tracks
        ]
        self._own = np.reshape(rows, (-1, len(self._prior))).clip(-_STRONGEST, _STRONGEST)
        self.sources, split = Sources(scene, offset, directions), len(self.faces)
        faces, voices, links = self._own[:split], self._own[split:], self.sources.links()
        self._joint = infer(
            Factors(self._prior, faces, self._exclusive(), voices, self.sources.odds, links)
        )
        self._voice_of: dict[str, tuple[float, str]] = {}
        for voice in self.voices:
            owner, certainty = self.owner(voice)
            if owner == voice or owner in self.faces:
                self._voice_of[owner] = max(
                    self._voice_of.get(owner, (0.0, "")), (certainty, voice)
                )

    def owner(self, voice: str) -> tuple[str, float]:
        """A voice's likeliest source, which off camera is the first voice track of that person."""
        slots = self._joint.sources[self.voices.index(voice)]
        return self._tracks[slots.argmax()], round(float(slots.max()), _PLACES)

    def people(self) -> list[Presence]:
        """Each face as it is now, and each voice off camera, with the voice most surely theirs."""
        people = []
        for track in self._scene.present():
            report, (certainty, voice) = (
                self._scene.faces[track].report,
                self._voice_of.get(track, (0.0, "")),
            )
            people.append(
                Presence(
                    track,
                    track,
                    voice,
                    report.box,
                    report.visible,
                    voice_certainty=certainty,
                    position=report.position,
                    facing=report.facing,
                )
            )
        return people + [
            Presence(
                track, voice_track=track, voice_certainty=certainty, position=self._heard_at(track)
            )
            for track, (certainty, voice) in self._voice_of.items()
            if track == voice and track in self._scene.lists
        ]

    def attribution(self, speech: Speech) -> Attribution:
        """An utterance's likeliest source, whose track is empty for someone who has none."""
        slots, turn = self.sources.of_utterance(speech, self._joint.sources), speech.turn
        track = [*self._tracks, ""][slots.argmax()]
        certainty = round(float(slots.max()) * speech.unmixed, _PLACES)
        return Attribution(turn.stamp, turn.start, speech.id, track, certainty)

    def enrolled(self, track: str) -> float:
        """The probability of the track's likeliest enrolled identity."""
        return float(self._joint.identities[self._tracks.index(track), :-2].max(initial=0.0))

    def evidence(self, track: str) -> tuple[list[Hypothesis], Hypothesis]:
        """The posterior as LLRs against a stranger: for some people, and for anyone else."""
        index, is_face = self._tracks.index(track), track in self.faces
        own, total = self._own[index], self._shift(index, self._joint.identities[index])
        seen = self._shift(index, self._joint.seen[index]) if is_face else 0 * own
        face, voice = (own + seen, total - seen) if is_face else (seen, own + total)
        listed = {
            person: (face[column], voice[column]) for column, person in enumerate(self._candidates)
        }
        # Everyone else keeps the evidence of their own list, moved as that of the rest was.
        nbest, has = self._scene.list_of(track), self.population.has
        heard = total[-2] - seen[-2]
        for one in nbest.hypotheses:
            if one.person_id in self.population:
                moved = one.face + seen[-2], one.voice + heard * has(one.person_id, "voice")
                listed.setdefault(one.person_id, moved)
        rest = _rounded("", nbest.face_rest + seen[-2], nbest.voice_rest + heard)
        return [_rounded(person, *values) for person, values in listed.items()], rest

    def _heard_at(self, track: str) -> Point:
        """Where someone off camera last clearly spoke from."""
        places = (
            self._directions.position(speech)
            for speech in reversed(self._scene.speeches)
            if speech.turn.directions
            and speech.turn.track in self.voices
            and self.owner(speech.turn.track)[0] == track
        )
        return next((place for place in places if place.known), Point())

    def _exclusive(self) -> NDArray[np.bool_]:
        """A face that has left may be back, or off camera, but was not while it was in view."""
        faces, voices = self._scene.faces.values(), self._scene.voices().values()
        here = np.array([*(face.present for face in faces), *(True for _ in voices)], bool)
        exclusive = np.outer(here, here)
        still = np.array([face.still for face in faces], bool)  # one may stand by one's own poster
        exclusive[: len(still), : len(still)] &= still[:, None] == still
        for row, speeches in enumerate(voices, len(self.faces)):
            seen = [any(face in one.in_view for one in speeches) for face in self.faces]
            exclusive[row, : len(seen)] |= np.array(seen, bool)
        return exclusive

    def _shift(self, index: int, marginal: Table) -> Table:
        """What the other tracks add to the LLRs of a track's own list."""
        alone = np.exp(self._prior + self._own[index])
        floor = self._joint.resolution
        shift = np.log((marginal + floor) / (alone / alone.sum() + floor))
        shift[-2] = shift[-2] if self._prior[-2] > -math.inf else shift[-1]
        return np.asarray((shift - shift[-1]).clip(-2 * _STRONGEST, _STRONGEST))


def _rounded(person_id: str, face: float, voice: float) -> Hypothesis:
    return Hypothesis(person_id, 0.0, round(float(face), _DIGITS), round(float(voice), _DIGITS))
