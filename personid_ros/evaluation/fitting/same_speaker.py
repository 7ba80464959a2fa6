"""Fits the likelihood ratio by which `voice_id` groups speech by speaker."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from personid_ros.evaluation.fitting.regression import Row, fit_evidence
from personid_ros.evaluation.fitting.training_sets import SOUNDS, TrainingSets
from personid_ros.scoring.embedding_space import EmbeddingSpace
from personid_ros.values import Feature, Floats
from personid_ros.voice.segmenter import Segment
from personid_ros.voice.speaker import Speaker

_TERMS = ("Cosine", "Short", "Noise")


def fit_same_speaker(
    sets: TrainingSets, space_for: Callable[[str], EmbeddingSpace]
) -> dict[str, float]:
    """Compare each piece with the pieces before it, and with others' in the same acoustics."""
    rows: list[Row] = []
    spaces = [space_for(voice.name) for voice in sets.dataset.voices]
    for sound in SOUNDS:
        audio_features = [sets.speech_of(voice, sound) for voice in sets.dataset.voices]
        for (one, space), other in product(
            zip(audio_features, spaces, strict=True), audio_features
        ):
            rows += [(features, one is other) for features in _compared(one, other, space.cleaned)]
    return fit_evidence(rows, _TERMS, match_prior=0.5)


def _compared(
    pieces: Sequence[Segment], earlier: Sequence[Segment], clean: Callable[[Floats], Floats]
) -> Iterator[dict[Feature, float]]:
    speaker = Speaker("", float("inf"))
    for piece, before in zip(pieces[1:], earlier, strict=False):
        alone = Speaker("", float("inf"))
        if piece.sample and before.sample:
            speaker.add(before, before.sample)
            alone.add(piece, piece.sample)
            yield alone.compared(speaker, clean)
