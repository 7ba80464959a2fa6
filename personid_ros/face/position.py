"""Gives each tracked face a position, and leaves out the faces that do not count."""

import logging
import math
from collections import deque
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from personid_ros.errors import InputError
from personid_ros.face import head_pose
from personid_ros.face.camera_model import CameraModel
from personid_ros.face.geometry import Detection
from personid_ros.face.options import FaceOptions
from personid_ros.face.pan import PanEstimator
from personid_ros.face.tracker import Observation, Tracker
from personid_ros.media.depth import metres
from personid_ros.values import Box, CameraInfo, Depth, FaceTrack, FaceTracks, Frame, Point

# The height of a box in metres, for the adult mean of 63 mm between the pupils. It is measured
# for a detector's own box, and for one that was drawn around the landmarks.
_OWN_BOX, _DRAWN_BOX = 0.183, 0.163
_RANGE_SMOOTHING, _FACING_SMOOTHING = 0.3, 0.2  # time constants, in seconds
_DEPTH_AGE = 0.25  # seconds between a frame and a depth image that still show the same
_MIDDLE = (0.3, 0.7)  # of a box, where there is neither hair nor background
_FEWEST_DEPTHS = 0.1  # of that middle
_FARTHER = 1.1  # times `max_distance`, for someone who counts already
_REPEAT = 2.0  # seconds, for a restarted node to learn the frame of a camera that sees nobody

_log = logging.getLogger(__name__)


@dataclass
class _Place:
    stamp: float
    box: Box
    by_size: float  # metres
    facing: float
    position: Point = Point()  # noqa: RUF009 - it is frozen
    correction: float = 1.0  # of `by_size`, as depth last showed it
    counts: bool = False


class Locator:
    """Wraps the tracker, and knows the camera."""

    def __init__(self, tracker: Tracker, options: FaceOptions) -> None:
        """Start with the stated field of view."""
        self.camera = CameraModel(options.field_of_view)
        self._tracker, self._options = tracker, options
        self._regions = np.reshape(options.ignore_regions, (-1, 4)).tolist()
        self._pan = PanEstimator(self.camera)
        self._depths: deque[Depth] = deque(maxlen=4)
        self._places: dict[str, _Place] = {}
        self._frame_id, self._reported = "", FaceTracks(-math.inf)
        self._misfit = self._bad_depth = ""

    @property
    def fault(self) -> str:
        """What is wrong with the calibration or the depth images, if anything."""
        return self._misfit or self._bad_depth

    def calibrate(self, info: CameraInfo) -> None:
        """Take the camera's calibration."""
        self.camera.info = info

    def add_depth(self, depth: Depth) -> None:
        """Take a depth image, for the frames around its stamp."""
        self._depths.append(depth)

    def restart(self) -> None:
        """Forget the pictures so far: time may start again anywhere."""
        self._depths.clear()
        self._pan.restart()

    def see(self, frame: Frame) -> Observation | None:
        """Have the tracker look at a frame, and place what it saw."""
        frame = replace(frame, decode=cache(frame.decode))
        if (observation := self._tracker.see(frame)) is None:
            return None
        pixels, faces, info = frame.decode(), observation.tracks.faces, self.camera.info
        self.camera.size = pixels.shape[1], pixels.shape[0]
        if self._misfit != (misfit := self.camera.misfit) and misfit:
            _log.warning(misfit)
        self._misfit = misfit
        self._frame_id = frame.frame_id or (info.frame_id if info else "")
        self._pan.see(pixels, (face.box for face in faces))
        detections = self._tracker.detections
        self._places = {
            face.track: self._place(frame.stamp, face, detections[face.track]) for face in faces
        }
        views = {t: view for t, view in observation.views.items() if self._counts(t)}
        return replace(observation, tracks=self.placed(observation.tracks), views=views)

    def placed(self, tracks: FaceTracks) -> FaceTracks:
        """The tracks that count, each where it was last placed."""
        faces = tuple(
            replace(face, position=place.position, facing=round(place.facing, 3)) if place else face
            for face in tracks.faces
            if self._counts(face.track)
            for place in [self._places.get(face.track)]
        )
        frame_id = self._frame_id or self._options.camera_frame
        return replace(tracks, faces=faces, pan=self._pan.pan, frame_id=frame_id)

    def is_news(self, tracks: FaceTracks) -> bool:
        """Whether tracks with nobody in them still say something, about the camera."""
        last = self._reported
        due = bool(self._frame_id) and abs(tracks.stamp - last.stamp) > _REPEAT
        if news := due or tracks.pan != last.pan:
            self._reported = tracks
        return news

    def _counts(self, track: str) -> bool:
        return track not in self._places or self._places[track].counts

    def _place(self, stamp: float, face: FaceTrack, detection: Detection) -> _Place:
        box = face.box
        ray, by_size = self._sight(box, detection)
        facing = head_pose.facing(detection) if face.visible else 0.0
        place = self._places.get(face.track) or _Place(stamp, box, by_size, facing)
        elapsed = max(stamp - place.stamp, 0.0)
        place.facing += (facing - place.facing) * -math.expm1(-elapsed / _FACING_SMOOTHING)
        if face.visible:  # whatever hides a face is nearer than it is
            place.by_size += (by_size - place.by_size) * -math.expm1(-elapsed / _RANGE_SMOOTHING)
            if depth := self._depth_at({place.stamp: place.box, stamp: box}, stamp):
                place.correction = depth / ray[2] / place.by_size
        place.stamp, place.box = stamp, box
        distance = place.by_size * place.correction
        place.position = Point(*(round(along * distance, 4) for along in ray))
        counted, place.counts = place.counts, not self._ignores(box, distance, place)
        if place.counts and not counted and face.track in self._places:
            self._tracker.hurry(face.track)  # its views so far were dropped
        return place

    def _sight(self, box: Box, face: Detection) -> tuple[list[float], float]:
        """The direction of a face, and its distance by its height, which a turn does not change."""
        centre = np.array([box.x + box.width / 2, box.y + box.height / 2])
        roll = math.radians(face.roll)
        down = np.array([-math.sin(roll), math.cos(roll)]) * face.height / 2 / self.camera.size
        ray, top, bottom = self.camera.rays([centre, centre - down, centre + down])
        height = _OWN_BOX if face.own_box else _DRAWN_BOX
        # The chord between two unit vectors gives the tangent of half of their angle.
        tangent = np.linalg.norm(top - bottom) / np.linalg.norm(top + bottom)
        return ray.tolist(), height / 2 / max(float(tangent), 1e-6)

    def _depth_at(self, boxes: dict[float, Box], stamp: float) -> float | None:
        """The median depth of the middle of a face, along the camera's axis.

        A depth image often comes after its frame, so it is read where the face was at its time.
        """
        nearest = min(self._depths, key=lambda one: abs(one.stamp - stamp), default=None)
        if nearest is None or abs(nearest.stamp - stamp) > _DEPTH_AGE:
            return None
        try:
            depths, self._bad_depth = nearest.decode(), ""
        except InputError as error:  # which must not cost the frame
            self._bad_depth = str(error)
            return None
        box = boxes[min(boxes, key=lambda time: abs(time - nearest.stamp))]
        rows, columns = (
            slice(*(max(round((start + share * size) * count), 0) for share in _MIDDLE))
            for start, size, count in zip(
                (box.y, box.x), (box.height, box.width), depths.shape, strict=True
            )
        )
        measured = metres(patch := depths[rows, columns])
        return float(np.median(measured)) if measured.size > _FEWEST_DEPTHS * patch.size else None

    def _ignores(self, box: Box, distance: float, place: _Place) -> bool:
        if 0 < self._options.max_distance * (_FARTHER if place.counts else 1) < distance:
            return True
        x, y = box.x + box.width / 2, box.y + box.height / 2
        return any(
            left <= x <= left + width and top <= y <= top + height
            for left, top, width, height in self._regions
        )
