"""Turns audio into embedded pieces of speech. It knows nothing of who is enrolled."""

from dataclasses import dataclass, field, replace

import numpy as np

from personid_ros.core.encoder import Encoder
from personid_ros.values import Feature, Floats, Sample, Sound, Turn
from personid_ros.voice.non_speech_filter import non_speech_filter_for
from personid_ros.voice.speech import BIN, Speech
from personid_ros.voice.turns import SHORTEST, TurnFinder

# The first formants, which are loud when the mouth is open.
_OPEN_MOUTH = [round(hertz / BIN) for hertz in (700, 1200, 2000, 3500)]
_SONES = 0.3  # Stevens's exponent, from power to loudness
_VOWELS = slice(round(150 / BIN), round(1500 / BIN))  # above them, clatter has contrast too
_TELEPHONE_EDGE = round(4200 / BIN)
_NOISY = 0.4
_QUIET = 0.3  # `Noise` is about 0.2 in a silent room that echoes, and 0.5 at 10 dB SNR


@dataclass(frozen=True)
class Segment:
    """A piece of a turn, with no speaker yet, and its embedding if it is long enough."""

    turn: Turn
    sample: Sample | None = None
    quality: dict[Feature, float] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        """Its length."""
        return self.turn.stamp - self.turn.start

    @property
    def noisy(self) -> bool:
        """Whether noise or echo fills its pauses."""
        return self.quality.get("Noise", 0.0) > _NOISY


class Segmenter:
    """Finds turns and embeds each piece once, so that a long dialogue costs no more per turn."""

    def __init__(self, encoder: Encoder, *, gap: float) -> None:
        """A turn ends after `gap` seconds without speech."""
        self.encoder = encoder
        self._speech_filter = non_speech_filter_for(encoder)
        self._finder = TurnFinder(
            gap=gap, is_speech=self._speech_filter.is_speech if self._speech_filter else None
        )

    def hear(self, sound: Sound) -> list[Segment]:
        """Take the next stretch of audio."""
        return [self._segment(speech) for speech in self._finder.hear(sound)]

    def flush(self) -> list[Segment]:
        """End the turn, because the audio has."""
        return [self._segment(speech) for speech in self._finder.flush()]

    def reset(self) -> None:
        """Forget all audio."""
        self._finder.reset()

    def _segment(self, speech: Speech) -> Segment:
        turn = Turn(speech.end, speech.start, finished=speech.finished)
        if not speech.seconds:
            return Segment(turn)
        spectra = speech.spectra()
        turn = replace(turn, loudness=_loudness(spectra))
        if speech.seconds < SHORTEST or speech.provisional:
            return Segment(turn)
        vector = self.encoder.encode(speech.samples)
        if self._speech_filter and not self._speech_filter.is_voice(
            vector, marginal=speech.marginal
        ):
            return self._segment(speech.withdrawn())
        sample = Sample("voice", speech.samples, self.encoder.key, vector)
        return Segment(turn, sample, speech_quality(spectra))


def _loudness(spectra: Floats) -> tuple[float, ...]:
    bands = np.add.reduceat(spectra, _OPEN_MOUTH, axis=1)[:, :-1] ** _SONES
    return tuple(bands.sum(axis=1).tolist())


def speech_quality(spectra: Floats) -> dict[Feature, float]:
    """`Noise` nears 1 as noise and echo fill the pauses; `Narrow` is 1 for telephone audio.

    `Quiet` is 1 with neither.
    """
    quiet, loud = np.percentile(10 * np.log10(spectra + 1e-12), [10, 90], axis=0)
    contrast = float((loud - quiet)[_VOWELS].mean())
    high = 10 * np.log10(spectra[:, _TELEPHONE_EDGE:].sum() / spectra.sum() + 1e-12)
    noise = float(np.clip((29 - contrast) / 18, 0, 1))
    narrow = float(np.clip((-35 - high) / 10, 0, 1))
    return {"Noise": noise, "Narrow": narrow, "Quiet": max(1 - noise / _QUIET, 0) * (1 - narrow)}
