"""Plans the staged visits of a condition, and scores them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from personid_ros.core.parameter import Options
from personid_ros.evaluation import trials
from personid_ros.evaluation.dataset import Dataset
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.outcomes import Result, Truth, outcomes
from personid_ros.evaluation.simulation.conditions import Condition
from personid_ros.evaluation.simulation.corpus import FaceSet, VoiceSet
from personid_ros.evaluation.simulation.visits import FIRST_TURN, SWAP_AT
from personid_ros.evaluation.trials import OTHER, VISITOR, Trial
from personid_ros.face.tracker import Observation
from personid_ros.graph.wiring import USER_MODEL, StageSpec
from personid_ros.scoring.calibration import Calibration
from personid_ros.values import Presence

STORE_SIZES = (1, 2, 5, 25)
_GRACE = 0.5


def casting(
    dataset: Dataset, condition: Condition, repeat: int
) -> tuple[list[FaceSet], list[VoiceSet]]:
    """The visitor of a take and a second person. Everyone visits before anyone does twice."""
    side_light = condition.look and condition.look.side_light and not condition.look.covered
    whole = [face for face in dataset.faces if side_light or not face.tight]
    faces = whole if len(whole) > 1 else list(dataset.faces)

    def pair(count: int) -> tuple[int, int]:
        return repeat % count, (repeat + 1 + repeat // count % (count - 1)) % count

    return [faces[i] for i in pair(len(faces))], [
        dataset.voices[i] for i in pair(len(dataset.voices))
    ]


def truth_of(condition: Condition, visitor: str, other: str) -> Truth:
    """The visitor is the user from a swap on, or from the end of their first turn.

    A stranger off camera never is: the person in view stays the user.
    """
    if condition.plot == "off_camera" and not visitor:
        return Truth(other, settled=_GRACE)
    if condition.plot == "alone" or condition.acoustics is None:
        return Truth(visitor)
    start = SWAP_AT if condition.plot == "swap" else FIRST_TURN + condition.acoustics.turn[1]
    return Truth(visitor, start, start + _GRACE, other)


def planned(
    cache: FeatureCache, dataset: Dataset, condition: Condition, repeat: int, sizes: Sequence[int]
) -> Iterator[tuple[Trial, Truth]]:
    """One take before a store of each size, once with the visitor in it and once without."""
    faces, voices = casting(dataset, condition, repeat)
    look, sound, plot = condition.look, condition.acoustics, condition.plot
    turns, segments = (
        cache.visit_audio(sound, plot, condition.seconds, voices, repeat) if sound else ((), [])
    )
    turns = turns if condition.jaw else ()
    shot = (
        cache.visit_video(look, plot, condition.seconds, faces, repeat, turns)
        if look
        else (None, [])
    )
    camera, observations = shot

    def owners(time: float, presence: Presence) -> list[str]:
        if camera is None or not presence.face_track:
            return [VISITOR]
        own = (*faces[0].even, *faces[0].side_lit)
        shown = camera.showing(_last_seen(observations, presence, time), presence.box)
        return [VISITOR if one in own else OTHER for one in shown]

    rng = np.random.default_rng([cache.seed, repeat])
    enrolment = partial(cache.enrolment_through, look, sound)
    for size, enrolled in product(sizes, (True, False)):
        everyone = {
            f"p{index}": (
                face if "face" in condition.enrolled else None,
                voice if "voice" in condition.enrolled else None,
            )
            for index, (face, voice) in enumerate(trials.members(dataset, faces, voices, rng))
        }
        absent = [VISITOR] * (not enrolled) + [OTHER] * (plot != "alone" and rng.random() < 0.25)
        chosen = [name for name in everyone if name not in absent and any(everyone[name])][:size]
        turn = repeat % len(chosen)  # so that ties do not always go to the visitor
        chosen = chosen[turn:] + chosen[:turn]
        gallery = trials.gallery_of({name: everyone[name] for name in chosen}, enrolment)
        truth = truth_of(condition, VISITOR if enrolled else "", OTHER if OTHER in chosen else "")
        truth = replace(truth, owners=owners) if plot not in ("alone", "swap") else truth
        yield Trial(condition.seconds, observations, segments, gallery), truth


def _last_seen(observations: Sequence[Observation], presence: Presence, time: float) -> float:
    """A hidden face keeps its box until its head and shoulders are found elsewhere."""
    stamps = (
        tracks.stamp
        for tracks in (observation.tracks for observation in observations)
        if any(face.box == presence.box for face in tracks.faces)
    )
    return time if presence.visible else next(stamps, time)


def score(
    trial: Trial,
    truth: Truth,
    cache: FeatureCache,
    options: Mapping[str, Options],
    calibration: Calibration,
    last: StageSpec = USER_MODEL,
) -> Result:
    """Run one trial through the stages up to `last`."""
    published = trials.run(trial, cache, options, calibration, last)
    return Result(len(trial.gallery.people), outcomes(published, truth, options))
