"""The direction of sound as a factor: how well it fits each face, against anywhere else.

The camera's pan is kept with each azimuth, so that it still holds after the camera has turned.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from personid_ros.errors import InputError
from personid_ros.fusion.scene_state import SceneState, Speech
from personid_ros.scoring.azimuths import Circle, bell, log_ratios, turned
from personid_ros.scoring.logit import logistic
from personid_ros.values import AZIMUTHS, TALKING_DISTANCE, Direction, FaceTracks, Point, Turn

MISMATCH = (
    "the direction of sound keeps missing the person whose lips move, so it is not used: check "
    "microphone_positions, or direction_ahead and direction_clockwise"
)

_STEP = AZIMUTHS[1]
_HISTORY = 512  # frames: the longest utterance, at a camera's full rate
_STRAY_UTTERANCE = 0.02  # assumed: how often a whole utterance points at an echo or a noise
# Against a speaker off camera, who may be just behind the face. With more, direction alone could
# put a name to speech, or a voice into the store.
_SUREST = 10.0
_LOCATED = 3.0  # times as likely as the mean direction, for a direction to be given out
# Assumed: the log odds that the array is mounted as stated, and what it takes to change them.
_MOUNTED_RIGHT, _CLEAR_LIPS, _FOOLED_LIPS, _VOTES = 3.5, 10.0, 0.3, 8


# Where a face's speech is heard, from where it is seen: an array is seldom measured exactly.
_SEEN = 0.9 * bell(5) + 0.1 * bell(10)
# Where someone spoke before they came into view: just there, or now and then anywhere. If they came
# in at an edge, up to 70 degrees beyond it fits too: they walked, or the camera turned unnoticed.
_ARRIVED = 0.9 * bell(8) + 0.1 / len(AZIMUTHS)
_BEYOND = np.roll(np.arange(len(AZIMUTHS)) < 16, -1) / 16
_ENTERED_RIGHT = np.maximum(_ARRIVED, 0.8 * _BEYOND)
_ENTERED = {0: _ARRIVED, 1: _ENTERED_RIGHT, -1: np.roll(_ENTERED_RIGHT[::-1], 1)}


@dataclass
class _Path:
    """Where a face has been. `edge` is 1 if it came in at the right, and -1 at the left."""

    edge: int
    first: tuple[float, ...]  # a stamp, x, z and the pan, as is each of `places`
    places: deque[tuple[float, ...]] = field(default_factory=lambda: deque(maxlen=_HISTORY))


@dataclass
class _Heard:
    """One utterance's windows, as log-likelihood ratios against a direction drawn by lot."""

    turn: Turn
    windows: list[Direction]
    times: NDArray[np.float64]
    curves: Circle
    pan: float  # the camera's, for which `curves` are given
    by_face: dict[str, float] = field(default_factory=dict)


class Directions:
    """Remembers where faces were and how the camera turned. `trust` outlasts a reset."""

    def __init__(self) -> None:
        """Start with the array taken to be mounted as stated."""
        self._votes: dict[str, float] = {}
        self._pan = 0.0
        self.reset()

    def reset(self) -> None:
        """Forget all faces and speech."""
        self._paths: dict[str, _Path] = {}
        self._pans: deque[tuple[float, float]] = deque(maxlen=_HISTORY)  # each from its stamp on
        self._first_pan = self._pan
        self._heard: WeakKeyDictionary[Speech, _Heard] = WeakKeyDictionary()

    @property
    def trust(self) -> float:
        """The probability that the array, or the driver, is mounted as stated."""
        return logistic(min(_MOUNTED_RIGHT + sum(self._votes.values()), _MOUNTED_RIGHT))

    @property
    def trusted(self) -> bool:
        """Whether directions are used at all."""
        return self.trust > 0.5

    def see(self, tracks: FaceTracks, scene: SceneState) -> None:
        """Note where the faces are that `scene` has just taken."""
        if math.isfinite(tracks.pan) and tracks.pan != self._pan:
            if len(self._pans) == _HISTORY:
                self._first_pan = self._pans[0][1]
            self._pan = tracks.pan
            self._pans.append((tracks.stamp, tracks.pan))
        self._paths = {track: one for track, one in self._paths.items() if track in scene.faces}
        for face in tracks.faces:
            if face.position.known and face.track in scene.faces:
                place, box = (tracks.stamp, face.position.x, face.position.z, self._pan), face.box
                edge = (box.x + 2 * box.width > 1) - (box.x < box.width)
                self._paths.setdefault(face.track, _Path(edge, place)).places.append(place)

    def of_utterance(self, speech: Speech, faces: Sequence[str]) -> NDArray[np.float64]:
        """Each face's likelihood ratio, against a speaker off camera."""
        return self._doubted(np.array([self._ratio(speech, face) for face in faces]))

    def of_voice(
        self, speeches: Sequence[Speech], weights: Sequence[float], faces: Sequence[str]
    ) -> NDArray[np.float64]:
        """The same for a voice's utterances, each of which is its own with some weight.

        Misses add up. Hits do not: a television behind someone is behind them in every turn.
        """
        ratios = np.ones(len(faces))
        located = [pair for pair in zip(speeches, weights, strict=True) if pair[0].turn.directions]
        for index, face in enumerate(faces if located else ()):
            # Of what was said before a face came into view, only the last shows where it was.
            before = sum(self._came_after(speech, face) for speech, _ in located)
            logs = [
                math.log(weight * self._ratio(speech, face) + 1 - weight)
                for speech, weight in located[max(before - 1, 0) :]
            ]
            ratios[index] = math.exp(min(sum(logs), max(logs)))
        return self._doubted(ratios)

    def of_parts(
        self, speech: Speech, parts: Sequence[Turn], faces: Sequence[str]
    ) -> NDArray[np.float64]:
        """The same for each of some parts of an utterance, with a row for each."""
        ratios = np.ones((len(parts), len(faces)))
        if not (heard := self._hear(speech)):
            return ratios
        for row, part in enumerate(parts):
            nearest = [int(np.abs(heard.times - (part.start + part.stamp) / 2).argmin())]
            ratios[row] = [self._fit(heard, face, nearest, _SEEN) for face in faces]
        return self._doubted(ratios)

    def check(self, speech: Speech, lips: dict[str, float]) -> None:
        """Test the mounting on an utterance, if one face's `lips` clearly went with it."""
        if speech.id and speech.turn.directions and max(lips.values(), default=0) > _CLEAR_LIPS:
            fit = sum(ratio * self._ratio(speech, face) for face, ratio in lips.items())
            mean = fit / sum(lips.values())
            self._votes[speech.id] = math.log(_FOOLED_LIPS + (1 - _FOOLED_LIPS) * mean)
            self._votes = dict(list(self._votes.items())[-_VOTES:])

    def position(self, speech: Speech) -> Point:
        """Where its speaker was, as the camera is turned now; unknown if that is unclear."""
        if not (heard := self._hear(speech)) or not self.trusted:
            return Point()
        total = heard.curves.sum(axis=0)
        best = int(total.argmax())
        if _LOCATED * np.exp(total - total[best]).mean() > 1:
            return Point()
        left, peak, right = total.take([best - 1, best, best + 1], mode="wrap")
        between = (left - right) / min(2 * (left + right - 2 * peak), -1e-9)
        azimuth = (best + between) * _STEP + heard.pan - self._pan
        elevations = [one.elevation for one in heard.windows]
        elevation = np.average(elevations, weights=np.exp(heard.curves[:, best]))
        level, origin = TALKING_DISTANCE * math.cos(elevation), heard.windows[0].origin
        return Point(
            round(origin.x + level * math.sin(azimuth), 4),
            round(origin.y - TALKING_DISTANCE * math.sin(elevation), 4),
            round(origin.z + level * math.cos(azimuth), 4),
        )

    def _doubted(self, ratios: NDArray[np.float64]) -> NDArray[np.float64]:
        ratios = 1 + (ratios - 1) * (self.trust if self.trusted else 0.0)
        return np.asarray(ratios * _SUREST / ratios.max(axis=-1, keepdims=True, initial=_SUREST))

    def _came_after(self, speech: Speech, face: str) -> bool:
        return face in self._paths and self._paths[face].first[0] > speech.turn.stamp

    def _ratio(self, speech: Speech, face: str) -> float:
        if not (heard := self._hear(speech)):
            return 1.0
        if face not in heard.by_face and (path := self._paths.get(face)):
            spread = _ENTERED[path.edge] if self._came_after(speech, face) else _SEEN
            heard.by_face[face] = self._fit(heard, face, list(range(len(heard.times))), spread)
        return heard.by_face.get(face, 1.0)

    def _fit(self, heard: _Heard, face: str, windows: list[int], spread: Circle) -> float:
        """The likelihood of some windows if they came from about a face, against from anywhere."""
        if not (path := self._paths.get(face)):
            return 1.0
        stamps, x, z, pans = np.array([path.first, *path.places]).T
        origin, curves = heard.windows[0].origin, heard.curves[windows]
        azimuths = np.unwrap(np.arctan2(x - origin.x, z - origin.z) + pans)
        there = np.interp(heard.times[windows], stamps, azimuths) - heard.pan
        followed = _aligned(curves, there.mean() - there).sum(axis=0)
        ratio = np.exp(followed) @ turned(spread, there.mean()) / np.exp(curves.sum(axis=0)).mean()
        # A speaker who walks fits their own face far better than any one place.
        return float(
            _STRAY_UTTERANCE + (1 - _STRAY_UTTERANCE) * min(ratio, len(spread) * spread.max())
        )

    def _hear(self, speech: Speech) -> _Heard | None:
        turn, heard = speech.turn, self._heard.get(speech)
        if heard and heard.turn is turn:
            return heard
        windows = [
            one for one in turn.directions if turn.start < (one.start + one.end) / 2 < turn.stamp
        ]
        if not windows:
            return None
        times = np.array([(one.start + one.end) / 2 for one in windows])
        pans = np.array(list(map(self._pan_at, times)))
        curves = _aligned(log_ratios(windows), pans - pans[0])
        self._heard[speech] = _Heard(turn, windows, times, curves, float(pans[0]))
        return self._heard[speech]

    def _pan_at(self, time: float) -> float:
        return next((pan for since, pan in reversed(self._pans) if since <= time), self._first_pan)


def check_directions(turn: Turn) -> None:
    """Refuse directions that would spoil every later answer."""
    for one in turn.directions:
        total = sum(one.evidence) + one.start + one.end + one.elevation
        if len(one.evidence) != len(AZIMUTHS) or not (math.isfinite(total) and one.origin.known):
            raise InputError(f"a direction needs {len(AZIMUTHS)} azimuths, and finite numbers")


def _aligned(curves: Circle, angles: NDArray[np.float64]) -> Circle:
    """Turn each curve to the right by whole steps, since interpolating would blunt its peak."""
    return np.array(list(map(np.roll, curves, np.rint(angles / _STEP).astype(int))))
