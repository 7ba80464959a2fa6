"""Refits, in place, what CAM++'s hidden layers hold for speech from a sound microphone.

    python -m personid_ros.evaluation.fitting.sound_speech TALKING BACKGROUND NOISE ROOM

Templates carry their distance from it, so change the neural voices' `key` and recalibrate.
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from personid_ros.evaluation.fitting.training_sets import SOUNDS
from personid_ros.evaluation.simulation.audio import Ambience, excerpt, read_ambience, recording
from personid_ros.evaluation.simulation.corpus import files_in, people_in, read_background
from personid_ros.evaluation.simulation.faults import TELEPHONE, Fault
from personid_ros.media.audio import read_recording
from personid_ros.models.options import RuntimeOptions
from personid_ros.scoring.fitted import SOUND_SPEECH
from personid_ros.scoring.outliers import fit_outlier_score
from personid_ros.values import SAMPLE_RATE, Floats
from personid_ros.voice.neural import NeuralVoices
from personid_ros.voice.recording import speech_pieces

_PIECES, _STAGED = 3, 5  # of each speaker: as recorded, and in simulated rooms
_SECONDS = (0.5, 3.0)
# By layer and its width. The later one shows subtler faults, but also an unusual voice.
_WEIGHTS = np.repeat(np.array([1.0, 0.5], np.float32), [2 * 256, 2 * 512])


def _read_speech(background: Path, ambience: Ambience) -> Iterator[Floats]:
    """Each speaker as recorded, in noise and echo, and on a telephone."""
    rng = np.random.default_rng(0)
    # Only the half that fitting may use: see `Dataset.for_fitting`.
    for voice in islice(read_background(background), 0, None, 2):
        pieces = speech_pieces(voice.enrolled)
        yield from pieces[:_PIECES]
        yield Fault(TELEPHONE).on_audio(pieces[0])
        for index in rng.permutation(len(SOUNDS))[:_STAGED]:
            seconds = rng.uniform(*_SECONDS)
            speech = excerpt(np.concatenate(pieces), seconds, rng)
            yield recording([(0.0, speech)], seconds, SOUNDS[index], ambience, rng)


def _free_speech(talking: Path) -> Iterator[Floats]:
    """Every second person, so that the others can be scored."""
    for folder in people_in([talking])[::2]:
        videos = files_in(folder, "video")
        pieces = (piece for video in videos for piece in speech_pieces(read_recording(video)))
        yield from islice(pieces, _PIECES + _STAGED)


def refit(talking: Path, background: Path, noise: Path, room: Path) -> None:
    """Write the file."""
    encoder = NeuralVoices(RuntimeOptions())
    pieces = [*_read_speech(background, read_ambience(noise, room)), *_free_speech(talking)]
    rows = np.array([encoder.activations(piece)[1] for piece in pieces])
    seconds = np.array([len(piece) / SAMPLE_RATE for piece in pieces])
    np.savez(SOUND_SPEECH, **fit_outlier_score(rows, seconds, _WEIGHTS))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talking", type=Path, help="a sub-folder of videos for each person")
    parser.add_argument("background", type=Path, help="a folder of many people's recordings")
    parser.add_argument("noise", type=Path, help="a recording of noise")
    parser.add_argument("room", type=Path, help="a room's impulse response")
    refit(**vars(parser.parse_args()))
