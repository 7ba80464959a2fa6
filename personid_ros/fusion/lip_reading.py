"""Reads every face's lips during each utterance, as the frames come in."""

from typing import Any

import numpy as np

from personid_ros.fusion.av_offset import OFFSETS, AvOffset, Curve
from personid_ros.fusion.direction import Directions
from personid_ros.fusion.lips import against_any_listener, lip_evidence, lip_features
from personid_ros.fusion.scene_state import SceneState, Speech
from personid_ros.fusion.sources import IN_VIEW
from personid_ros.fusion.speaker_change import first_change, windows_of
from personid_ros.scoring.calibration import Calibration
from personid_ros.values import Turn


def needs_reading(speech: Speech, scene: SceneState) -> bool:
    """Lips are read at once, and again when the frames of the largest offset have come."""
    all_frames = speech.turn.stamp + OFFSETS[-1]
    return speech.read_until is None or bool(speech.read_until < all_frames <= scene.seen_until)


def read_lips(
    speech: Speech,
    scene: SceneState,
    offset: AvOffset,
    calibration: Calibration,
    directions: Directions,
) -> None:
    """Fill in what the frames so far show of `speech`."""
    turn, lag = speech.turn, offset.seconds
    noise = scene.list_of(speech.voice).quality.get("Noise", 0.0)

    def evidence(track: str, part: Turn) -> Curve:
        seen = scene.list_of(track)
        features = lip_features(part, mouths[track], {**seen.quality, "Noise": noise})
        return lip_evidence(features, calibration[seen.backend])

    def ratio(curves: Curve) -> Any:
        return np.exp(against_any_listener(curves)) @ offset.latest

    shares = {
        t: face.share_of(turn.start + lag, turn.stamp + lag) for t, face in scene.faces.items()
    }
    speech.in_view = {track: share for track, share in shares.items() if share}
    mouths = {track: np.array(scene.faces[track].mouth) for track in speech.in_view}
    speech.lips = {track: evidence(track, turn) for track in speech.in_view}
    speech.read_until, speech.unmixed = scene.seen_until, 1.0
    directions.check(speech, {t: ratio(one) for t, one in speech.lips.items() if turn.directions})
    if speech.id and len(mouths) > 1 and len(windows := windows_of(turn)) > 1:
        curves = np.array([[evidence(track, part) for track in mouths] for part in windows])
        ratios = ratio(curves) * directions.of_parts(speech, windows, list(mouths))
        speech.unmixed, count = first_change(windows, ratios, IN_VIEW, scene.sentence_ends)
        speech.change = sum(len(part.loudness) for part in windows[:count])
