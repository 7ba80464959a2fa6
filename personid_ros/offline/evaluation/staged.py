"""Plans the staged visits of a condition, and scores them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from personid_ros.face.tracker import Sighting
from personid_ros.fusion.calibration import Calibration
from personid_ros.graph.wiring import USER_MODEL, StageSpec
from personid_ros.offline.evaluation import trials
from personid_ros.offline.evaluation.answers import Result, Truth, outcomes
from personid_ros.offline.evaluation.studio import Studio
from personid_ros.offline.evaluation.trials import OTHER, VISITOR, Trial
from personid_ros.offline.evaluation.troupe import Troupe
from personid_ros.offline.staging.cast import FaceSet, VoiceSet
from personid_ros.offline.staging.conditions import Condition
from personid_ros.offline.staging.visits import FIRST_TURN, SWAP_AT
from personid_ros.parameter import Options
from personid_ros.values import Presence

STORE_SIZES = (1, 2, 5, 25)
_GRACE = 0.5


def casting(
    troupe: Troupe, condition: Condition, take: int
) -> tuple[list[FaceSet], list[VoiceSet]]:
    """The visitor of a take and a second person. Everyone visits before anyone does twice."""
    side_light = condition.look and condition.look.side_light and not condition.look.covered
    whole = [face for face in troupe.faces if side_light or not face.tight]
    faces = whole if len(whole) > 1 else list(troupe.faces)

    def pair(count: int) -> tuple[int, int]:
        return take % count, (take + 1 + take // count % (count - 1)) % count

    return [faces[i] for i in pair(len(faces))], [
        troupe.voices[i] for i in pair(len(troupe.voices))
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
    studio: Studio, troupe: Troupe, condition: Condition, take: int, sizes: Sequence[int]
) -> Iterator[tuple[Trial, Truth]]:
    """One take before a store of each size, once with the visitor in it and once without."""
    faces, voices = casting(troupe, condition, take)
    look, sound, plot = condition.look, condition.acoustics, condition.plot
    turns, tape = studio.tape(sound, plot, condition.seconds, voices, take) if sound else ((), [])
    turns = turns if condition.jaw else ()
    shot = studio.film(look, plot, condition.seconds, faces, take, turns) if look else (None, [])
    camera, film = shot

    def owners(time: float, presence: Presence) -> list[str]:
        if camera is None or not presence.face_track:
            return [VISITOR]
        own = (*faces[0].even, *faces[0].side_lit)
        shown = camera.showing(_last_seen(film, presence, time), presence.box)
        return [VISITOR if one in own else OTHER for one in shown]

    rng = np.random.default_rng([studio.seed, take])
    for size, enrolled in product(sizes, (True, False)):
        everyone = {
            f"p{index}": (
                face if "face" in condition.enrolled else None,
                voice if "voice" in condition.enrolled else None,
            )
            for index, (face, voice) in enumerate(trials.members(troupe, faces, voices, rng))
        }
        absent = [VISITOR] * (not enrolled) + [OTHER] * (plot != "alone" and rng.random() < 0.25)
        chosen = [name for name in everyone if name not in absent and any(everyone[name])][:size]
        turn = take % len(chosen)  # so that ties do not always go to the visitor
        chosen = chosen[turn:] + chosen[:turn]
        gallery = trials.gallery_of({name: everyone[name] for name in chosen}, studio.enrolment)
        truth = truth_of(condition, VISITOR if enrolled else "", OTHER if OTHER in chosen else "")
        truth = replace(truth, owners=owners) if plot not in ("alone", "swap") else truth
        yield Trial(condition.seconds, film, tape, gallery), truth


def _last_seen(film: Sequence[Sighting], presence: Presence, time: float) -> float:
    """A hidden face keeps the box that it had then."""
    stamps = (
        tracks.stamp
        for tracks in (sighting.tracks for sighting in film)
        if any(face.visible and face.box == presence.box for face in tracks.faces)
    )
    return time if presence.visible else next(stamps, time)


def score(
    trial: Trial,
    truth: Truth,
    studio: Studio,
    options: Mapping[str, Options],
    calibration: Calibration,
    last: StageSpec = USER_MODEL,
) -> Result:
    """Run one trial through the stages up to `last`."""
    published = trials.run(trial, studio, options, calibration, last)
    return Result(len(trial.gallery.people), outcomes(published, truth, options))
