"""Fits active speaker detection on conversations composed of real clips."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from personid_ros.core.progress import Progress, quietly
from personid_ros.evaluation.conversation_cache import Scene, stage_scene
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.fitting.regression import Row, fit_vanishing_evidence
from personid_ros.evaluation.simulation.audio import Acoustics
from personid_ros.evaluation.simulation.clips import Talker
from personid_ros.evaluation.simulation.conversations import (
    FAR,
    FRAME_RATE,
    MASKED,
    NEAR,
    NOISY,
    QUIET,
)
from personid_ros.fusion.av_offset import OFFSETS
from personid_ros.fusion.lips import lip_features
from personid_ros.fusion.scene_state import SceneState
from personid_ros.scoring.calibration import LIPS_OR_MOVING, LIPS_OR_STILL
from personid_ros.values import Feature, Quality

_VIEWS = (
    (NEAR, FRAME_RATE),
    (FAR, FRAME_RATE),
    (MASKED, FRAME_RATE),
    (NEAR, 6.0),
    (replace(NEAR, sizes=(60, 160), sway=3.0), 15.0),
)
_SOUNDS = (QUIET, NOISY, Acoustics(snr=(5, 20), reverberant=True))
_SYNC = ("Seen*Sync", "Seen*Frames")
_MOTION = ("Seen", "Seen*Motion")
_TERMS = {
    LIPS_OR_MOVING: (*_SYNC, *(f"{term}*Noise" for term in _SYNC)),
    LIPS_OR_STILL: (*_SYNC, *_MOTION, *(f"{term}*Dist" for term in _MOTION)),
}
_PLOTS = {LIPS_OR_MOVING: "moving-listener", LIPS_OR_STILL: "listener"}


def fit_lips(
    cache: FeatureCache, talkers: Sequence[Talker], progress: Progress = quietly
) -> dict[str, dict[str, float]]:
    """The coefficients of a speaker's mouth against each kind of listener's."""
    speaking: list[Row] = []
    listening: dict[str, list[Row]] = {name: [] for name in _PLOTS}
    repeats = list(product(enumerate(_VIEWS), range(len(talkers))))
    for (number, (look, rate)), repeat in progress(repeats, "Lips"):
        name, plot = list(_PLOTS.items())[(number + repeat) % 2]
        for sound in _SOUNDS:
            for row in _rows(stage_scene(cache, talkers, plot, look, sound, repeat, rate)):
                (speaking if row[1] else listening[name]).append(row)
    return {
        name: fit_vanishing_evidence(speaking + listening[name], _TERMS[name]) for name in _PLOTS
    }


def _rows(scene: Scene) -> Iterator[Row]:
    """The features of each face during each utterance, and whether it is the speaker's."""
    state, noise = SceneState(), [0.0]
    quality: dict[str, dict[Feature, float]] = {}
    for observation in scene.observations:
        state.see(observation.tracks)
        quality |= {track: view.quality for track, view in observation.views.items()}
    for _, segment in scene.segments:
        state.hear(replace(segment.turn, track="voice" if segment.sample else ""))
        noise += [segment.quality["Noise"]] if segment.sample else []
    speaker, in_step = scene.conversation.cues[0].talker, np.abs(OFFSETS).argmin()
    for speech, (track, face) in product(state.speeches, state.faces.items()):
        measures: Quality = {**quality[track], "Noise": float(np.mean(noise[1:] or noise))}
        features = lip_features(speech.turn, face.mouth, measures).items()
        row = {name: float(np.broadcast_to(x, len(OFFSETS))[in_step]) for name, x in features}
        yield row, scene.conversation.at(face.report.box) is speaker
