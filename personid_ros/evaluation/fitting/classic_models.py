"""Refits the classic back ends' landmark model, background model and whitenings, in place.

    python -m personid_ros.evaluation.fitting.classic_models TALKING BACKGROUND

Templates made before then no longer match, so change both back ends' `key` and recalibrate.
"""

import argparse
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from personid_ros.evaluation.fitting.augmentation import varied_face, varied_speech
from personid_ros.evaluation.fitting.landmarks import Marked, fit_landmark_model
from personid_ros.evaluation.simulation.corpus import files_in, people_in, read_background
from personid_ros.face import search
from personid_ros.face.gabor import gabor_jets
from personid_ros.face.neural import NeuralFaces
from personid_ros.face.photo import faces_in
from personid_ros.media.video import read_frames
from personid_ros.models.options import RuntimeOptions
from personid_ros.scoring import fitted
from personid_ros.scoring.whitening import fit_whitening
from personid_ros.values import Floats, Pixels
from personid_ros.voice.classic import ClassicVoices, background_model, mfcc
from personid_ros.voice.recording import speech_pieces

_CROPS, _FACE_COPIES = 10, 5  # of each person, and of each crop
_SPEEDS, _VOICE_COPIES = (0.9, 1.0, 1.1), 5  # another speed makes another speaker
_TURN = 170  # frames


def _crops(finder: NeuralFaces, videos: Iterable[Path]) -> Iterator[Pixels]:
    for video in videos:
        for frame in islice(read_frames(video), 0, None, 10):
            for face in faces_in(finder, frame.decode(), limit=1):
                yield np.asarray(face.sample.data, np.uint8)


def _marked(finder: NeuralFaces, talking: Path) -> Iterator[Marked]:
    """Some frames of each person, with the landmarks that YuNet finds in them."""
    for folder in people_in([talking]):
        videos = files_in(folder, "video")
        frames = (frame for video in videos for frame in islice(read_frames(video), 0, None, 8))
        for pixels in (frame.decode() for frame in islice(frames, _CROPS)):
            for face in search.confirmed(finder, pixels, search.quick(finder, pixels), [])[:1]:
                yield pixels, face.landmarks


def _faces(finder: NeuralFaces, talking: Path, rng: np.random.Generator) -> Iterator[Floats]:
    """Each person's features, and those of their mirror image as another person's."""
    for folder in people_in([talking]):
        crops = list(islice(_crops(finder, files_in(folder, "video")), _CROPS))
        crops += [varied_face(crop, rng) for crop in crops * _FACE_COPIES]
        for step in (1, -1) if crops else ():
            yield np.array([gabor_jets(crop[:, ::step].copy()) for crop in crops])


def _speakers(background: Path, rng: np.random.Generator) -> Iterator[list[Floats]]:
    """Each speaker's cepstra, under several acoustics."""
    # Only the half that fitting may use: see `Dataset.for_fitting`.
    for voice in islice(read_background(background), 0, None, 2):
        speech = np.concatenate(speech_pieces(voice.enrolled))
        for speed in _SPEEDS:
            yield [mfcc(varied_speech(speech, speed, rng)) for _ in range(_VOICE_COPIES)]


def _turns(recordings: list[Floats], encoder: ClassicVoices, rng: np.random.Generator) -> Floats:
    return np.array(
        [
            encoder.supervector(cepstra[start : start + _TURN])
            for cepstra in recordings
            for start in rng.integers(max(len(cepstra) - _TURN, 1), size=4)
        ]
    )


def refit(talking: Path, background: Path) -> None:
    """Write the four files."""
    finder, rng = NeuralFaces(RuntimeOptions()), np.random.default_rng(0)
    np.savez(fitted.LANDMARK_MODEL, **fit_landmark_model(list(_marked(finder, talking)), rng))
    rng = np.random.default_rng(0)
    np.savez(fitted.FACE_WHITENING, **fit_whitening(list(_faces(finder, talking, rng))))
    rng = np.random.default_rng(0)
    speakers = list(_speakers(background, rng))
    np.savez(fitted.BACKGROUND_MODEL, **background_model((x for one in speakers for x in one), 0))
    encoder = ClassicVoices()
    np.savez(fitted.VOICE_WHITENING, **fit_whitening([_turns(s, encoder, rng) for s in speakers]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talking", type=Path, help="a sub-folder of videos for each person")
    parser.add_argument("background", type=Path, help="a folder of many people's recordings")
    refit(**vars(parser.parse_args()))
