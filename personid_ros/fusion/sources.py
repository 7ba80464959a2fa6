"""What lips, direction, presence and turn-taking say about the source of speech."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from personid_ros.fusion.av_offset import OFFSETS, AvOffset, Curve
from personid_ros.fusion.direction import Directions
from personid_ros.fusion.lips import against_any_listener
from personid_ros.fusion.posterior import Table
from personid_ros.fusion.scene_state import SceneState, Speech
from personid_ros.scoring.logit import logistic

# Prior odds against someone off camera: for a face that was in view, and for one that came later.
IN_VIEW, _CAME_LATER = 4.0, 0.4


class Sources:
    """The factors of one moment, with the audio-visual offset summed out."""

    def __init__(self, scene: SceneState, offset: AvOffset, directions: Directions) -> None:
        """Weigh the utterances of `scene`, and bring `offset` up to date with them."""
        self._scene, self._offset, self._voices = scene, offset, scene.voices()
        self._directions, self._faces = directions, list(scene.faces)
        shape = len(self._voices), len(scene.faces)
        odds = np.zeros((*shape, len(OFFSETS)))
        for index, speeches in enumerate(self._voices.values()):
            own = [self._belongs(one) * one.unmixed for one in speeches]
            lips = sum(share * self._lips(one) for share, one in zip(own, speeches, strict=True))
            others = self._prior(speeches[0]) * directions.of_voice(speeches, own, self._faces)
            odds[index] = others[:, None] * np.exp(_clipped(np.asarray(lips)))
        by_voice = np.log1p(odds.sum(axis=1))
        self.offset_evidence: dict[str, Curve] = dict(zip(self._voices, by_voice, strict=True))
        self._total = by_voice.sum(axis=0)
        offset.latest = offset.given(self._total)
        # A voice must not be judged at the offset that it has itself suggested.
        by_others = offset.given(self._total - by_voice)
        self.odds: Table = np.log((odds * by_others[:, None]).sum(axis=2) + 1e-30)

    def links(self) -> Table:
        """For each two voices, the mean LLR that their utterances have one speaker."""
        links = np.zeros((len(self._voices),) * 2)
        tracks = list(self._voices)
        for row, one in enumerate(tracks):
            for column, other in enumerate(tracks[:row]):
                links[row, column] = fmean(
                    [*self._odds(one, other), *self._odds(other, one)] or [0]
                )
        return links

    def of_utterance(self, speech: Speech, slots: Table) -> Table:
        """P(source), given the slot of each voice. The last state is someone else off camera.

        An utterance has the source of its voice, unless the diarisation has erred.
        """
        tracks, prior = list(self._voices), self._prior(speech)
        heard = self._directions.of_utterance(speech, self._faces)
        by_offset = np.exp(_clipped(self._lips(speech))) * heard[:, None]
        own = np.log1p(prior @ by_offset) if speech.turn.track else 0.0
        lips = np.append(
            by_offset @ self._offset.given(self._total - own), [1.0] * (len(tracks) + 1)
        )
        anyone = lips * np.concatenate([prior, [0.0] * len(tracks), [1.0]]) / (prior.sum() + 1)
        voice = speech.voice
        if voice not in tracks:
            return np.asarray(anyone / anyone.sum())
        belongs = self._belongs(speech)
        stays = belongs * lips / (belongs * lips + (1 - belongs) * anyone.sum())
        kept = np.append(slots[tracks.index(voice)], 0.0) * stays
        return np.asarray(kept + max(1 - kept.sum(), 0.0) * anyone / anyone.sum())

    def _belongs(self, speech: Speech) -> float:
        """The probability that it is its voice's. A voice's first is as sure as the others."""
        turn = speech.turn
        if not turn.track:
            return logistic(next(iter(turn.same_speaker.values())))
        own = turn.same_speaker.get(turn.track)
        odds = self._odds(turn.track, turn.track) if own is None else [own]
        return logistic(max(odds, default=math.inf))

    def _odds(self, voice: str, other: str) -> Sequence[float]:
        turns = (speech.turn for speech in self._voices[voice])
        return [turn.same_speaker[other] for turn in turns if other in turn.same_speaker]

    def _lips(self, speech: Speech) -> Curve:
        unseen = np.zeros((2, len(OFFSETS)))
        rows = [speech.lips.get(track, unseen) for track in self._scene.faces]
        return np.array(rows).reshape(len(rows), *unseen.shape)

    def _prior(self, speech: Speech) -> Table:
        return np.array(
            [
                _CAME_LATER * face.present + (IN_VIEW - _CAME_LATER) * speech.in_view.get(track, 0)
                for track, face in self._scene.faces.items()
            ]
        )


def _clipped(lips: Curve) -> Curve:
    return np.minimum(against_any_listener(lips), 30.0)
