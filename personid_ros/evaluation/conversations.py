"""Runs composed conversations through the stages, and tabulates who was said to speak."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, cast

import numpy as np

from personid_ros.core.parameter import Options
from personid_ros.core.progress import Progress, quietly
from personid_ros.evaluation import trials
from personid_ros.evaluation.conversation_cache import Scene, stage_scene
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.fitting.lips import fit_lips
from personid_ros.evaluation.metrics import Rate, as_cell, calibration_error
from personid_ros.evaluation.simulation.audio import Acoustics
from personid_ros.evaluation.simulation.clips import Talker
from personid_ros.evaluation.simulation.conversations import FAR, MASKED, NEAR, NOISY, PLOTS, QUIET
from personid_ros.evaluation.simulation.images import Look
from personid_ros.evaluation.speaker_metrics import SpeakerOutcome, judge
from personid_ros.fusion.av_offset import AvOffset
from personid_ros.fusion.options import MultimodalOptions
from personid_ros.graph.wiring import MULTIMODAL_FUSION
from personid_ros.offline.report import Table
from personid_ros.scoring.calibration import load_calibration
from personid_ros.values import MODALITIES, Modality

Outcomes = dict[tuple[str, str], list[SpeakerOutcome]]  # by condition and enrolment

_ENROLLED_SHARE = 0.75
_ENROLMENTS: dict[str, tuple[Modality, ...]] = {
    "face": ("face",),
    "voice": ("voice",),
    "both": MODALITIES,
}


@dataclass(frozen=True)
class Setting:
    """A kind of conversation. With a `lag`, one robot hears all of them and learns its offset."""

    plot: str
    look: Look = NEAR
    sound: Acoustics = QUIET
    lag: float | None = None


SETTINGS = {
    f"{plot}{suffix}": Setting(plot, look, sound)
    for suffix, look, sound in (
        ("", NEAR, QUIET),
        ("/noisy", NEAR, NOISY),
        ("/far", FAR, QUIET),
        ("/masked", MASKED, QUIET),
    )
    for plot in PLOTS
} | {
    f"{plot}/lag{lag:+g}": Setting(plot, lag=lag)
    for plot in ("listener", "moving-listener")
    for lag in (-1.0, -0.4, 0.0, 0.13, 1.0)
}


def evaluate(
    names: Sequence[str],
    cache: FeatureCache,
    talkers: Sequence[Talker],
    options: Mapping[str, Options],
    repeats: int,
    *,
    cross_validate: bool = False,
    progress: Progress = quietly,
) -> Outcomes:
    """Score `takes` conversations in each setting, under each kind of enrolment."""
    fusion = cast("MultimodalOptions", options[MULTIMODAL_FUSION.name])
    groups = [talkers[::2], talkers[1::2]] if cross_validate else [talkers]
    outcomes: Outcomes = defaultdict(list)
    for group, others in zip(groups, reversed(groups), strict=True):
        calibration = load_calibration(fusion.calibration)
        lips = fit_lips(cache, others, progress) if cross_validate else {}
        for fit in calibration.values():
            fit.evidence |= lips
        offsets: dict[object, AvOffset] = defaultdict(lambda: AvOffset(fusion.av_offset))
        for name, repeat in progress(
            list(product(names, range(-(-repeats // len(groups))))), "Talks"
        ):
            setting = SETTINGS[name]
            scene = stage_scene(cache, group, setting.plot, setting.look, setting.sound, repeat)
            for enrolment, modalities in _ENROLMENTS.items():
                trial = _trial(cache, scene, modalities, repeat)
                if setting.lag is not None:
                    trial = replace(trial, lag=setting.lag, av_offset=offsets[name, enrolment])
                published = trials.run(trial, cache, options, calibration)
                enrolled = [person.person_id for person in trial.gallery.people]
                outcomes[name, enrolment].append(judge(published, scene.conversation, enrolled))
    return dict(outcomes)


def _trial(
    cache: FeatureCache, scene: Scene, modalities: Sequence[Modality], repeat: int
) -> trials.Trial:
    lots = np.random.default_rng([cache.seed, repeat]).random(len(scene.cast))
    people = {
        talker.name: samples
        for talker, lot in zip(scene.cast, lots, strict=True)
        if lot < _ENROLLED_SHARE
        if (samples := [one for one in cache.enrolment(talker) if one.modality in modalities])
    }
    gallery = trials.gallery_from(people)
    return trials.Trial(scene.conversation.seconds, scene.observations, scene.segments, gallery)


def records(outcomes: Outcomes) -> Iterator[dict[str, Any]]:
    """The figures of each condition under each enrolment, and under all three."""
    pooled: Outcomes = defaultdict(list)
    for (name, _), found in outcomes.items():
        pooled[name, "all"] += found
    for (name, enrolment), found in (outcomes | pooled).items():
        guesses = [guess for one in found for guess in one.guesses]
        error, speech = np.sum([one.diarisation for one in found], axis=0)
        delays = [delay for one in found for delay in one.delays]
        yield {
            "condition": name,
            "enrolled_by": enrolment,
            "user_misnamed": Rate.of(one.user_misnamed for one in found),
            "user_is_last_speaker": Rate.of(x for one in found for x in one.user_follows),
            "utterance_misnamed": Rate.of(x for one in found for x in one.misnamed),
            "speaker_picked": Rate.of(right for _, right in guesses),
            "speaker_sure": Rate.of(x for one in found for x in one.sure),
            "speaker_named": Rate.of(x for one in found for x in one.named),
            "calibration_error": calibration_error(guesses),
            "diarisation_error": float(error / speech),
            "delay_95th_percentile": float(np.percentile(delays, 95)) if delays else None,
        }


def tables(outcomes: Outcomes) -> list[Table]:
    """One table over all enrolments, and one that tells them apart."""
    rows = list(records(outcomes))
    header = [name.replace("_", " ").capitalize() for name in rows[0]]
    cells = [[as_cell(figure) for figure in row.values()] for row in rows]
    return [
        Table("Conversations", header, [row for row in cells if row[1] == "all"]),
        Table("Conversations, by enrolment", header, [row for row in cells if row[1] != "all"]),
    ]
