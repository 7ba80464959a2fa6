"""Refits the classic back ends' mean face and background model, in place.

    python -m personid_ros.evaluation.fitting.classic_models VIDEOS BACKGROUND

Templates made before then no longer match, so change both back ends' `key` and recalibrate.
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from personid_ros.evaluation.simulation.audio import Acoustics, read_ambience, recording
from personid_ros.evaluation.simulation.corpus import read_background
from personid_ros.face.classic import mean_face
from personid_ros.face.neural import NeuralFaces
from personid_ros.face.photo import faces_in
from personid_ros.media.video import read_frames
from personid_ros.models.options import RuntimeOptions
from personid_ros.scoring.fitted import BACKGROUND_MODEL, MEAN_FACE
from personid_ros.values import SAMPLE_RATE, Floats, Pixels
from personid_ros.voice.classic import background_model

_SOUNDS = (Acoustics(), Acoustics(snr=(5, 20)), Acoustics(), Acoustics(reverberant=True))


def _crops(videos: Path) -> Iterator[Pixels]:
    backend = NeuralFaces(RuntimeOptions())
    for video in sorted(videos.iterdir()):
        for frame in islice(read_frames(video), 0, None, 10):
            for face in faces_in(backend, frame.decode(), limit=1):
                yield np.asarray(face.sample.data, np.uint8)


def _recordings(background: Path) -> Iterator[Floats]:
    rng, ambience = np.random.default_rng(0), read_ambience()
    # Only the half that fitting may use: see `Dataset.for_fitting`.
    for index, voice in enumerate(islice(read_background(background), 0, None, 2)):
        seconds, sound = len(voice.enrolled) / SAMPLE_RATE, _SOUNDS[index % len(_SOUNDS)]
        yield recording([(0.0, voice.enrolled)], seconds, sound, ambience, rng)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of videos, each of one face")
    parser.add_argument("background", type=Path, help="a folder of many people's recordings")
    args = parser.parse_args()
    np.save(MEAN_FACE, mean_face(list(_crops(args.videos))))
    np.savez(BACKGROUND_MODEL, **background_model(_recordings(args.background), 0))
