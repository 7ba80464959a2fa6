"""Fits active speaker detection on conversations composed of real clips."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from personid_ros.fusion.av_offset import OFFSETS
from personid_ros.fusion.calibration import LIPS_OR_MOVING, LIPS_OR_STILL
from personid_ros.fusion.lips import lip_features
from personid_ros.fusion.scene_state import SceneState
from personid_ros.offline.calibration.regression import Row, fit_vanishing_evidence
from personid_ros.offline.evaluation.scenes import Scene, stage_scene
from personid_ros.offline.evaluation.studio import Studio
from personid_ros.offline.staging.clips import Talker
from personid_ros.offline.staging.conversations import FAR, FRAME_RATE, MASKED, NEAR, NOISY, QUIET
from personid_ros.offline.staging.sounds import Acoustics
from personid_ros.progress import Progress, quietly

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
    studio: Studio, talkers: Sequence[Talker], progress: Progress = quietly
) -> dict[str, dict[str, float]]:
    """The coefficients of a speaker's mouth against each kind of listener's."""
    speaking: list[Row] = []
    listening: dict[str, list[Row]] = {name: [] for name in _PLOTS}
    takes = list(product(enumerate(_VIEWS), range(len(talkers))))
    for (number, (look, rate)), take in progress(takes, "Lips"):
        name, plot = list(_PLOTS.items())[(number + take) % 2]
        for sound in _SOUNDS:
            for row in _rows(stage_scene(studio, talkers, plot, look, sound, take, rate)):
                (speaking if row[1] else listening[name]).append(row)
    return {
        name: fit_vanishing_evidence(speaking + listening[name], _TERMS[name]) for name in _PLOTS
    }


def _rows(scene: Scene) -> Iterator[Row]:
    """The features of each face during each utterance, and whether it is the speaker's."""
    state, noise = SceneState(), [0.0]
    quality: dict[str, dict[str, float]] = {}
    for sighting in scene.film:
        state.see(sighting.tracks)
        quality |= {track: view.quality for track, view in sighting.views.items()}
    for _, segment in scene.tape:
        state.hear(replace(segment.turn, track="voice" if segment.sample else ""))
        noise += [segment.quality["Noise"]] if segment.sample else []
    speaker, in_step = scene.conversation.cues[0].talker, np.abs(OFFSETS).argmin()
    for speech, (track, face) in product(state.speeches, state.faces.items()):
        measures = {**quality[track], "Noise": float(np.mean(noise[1:] or noise))}
        features = lip_features(speech.turn, face.mouth, measures).items()
        row = {name: float(np.broadcast_to(x, len(OFFSETS))[in_step]) for name, x in features}
        yield row, scene.conversation.at(face.report.box) is speaker
