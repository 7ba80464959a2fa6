"""The `camera` node."""

import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from personid_ros.errors import InputError
from personid_ros.graph.nodes import DEFAULT_DEVICE, CameraOptions
from personid_ros.media.files import kind_of
from personid_ros.nodes.base.source import LONGEST_BUFFERING, SourceNode
from personid_ros.nodes.transport.sensor_messages import image_message


class CameraNode(SourceNode):
    """Publishes `bgr8` frames."""

    options: CameraOptions

    def from_device(self, device: str) -> Iterator[Any]:
        """Read through OpenCV, and stamp each frame with the time of its capture."""
        number = "0" if device == DEFAULT_DEVICE else device
        path = Path(f"/dev/video{number}" if number.isdigit() else device)
        if not path.exists():
            raise InputError(f"there is no camera at {path}")
        import cv2

        v4l2 = path.is_char_device()
        capture = cv2.VideoCapture(str(path), cv2.CAP_V4L2 if v4l2 else cv2.CAP_ANY)
        try:
            if not capture.isOpened():
                raise InputError(f"{path} is in use, is no camera, or needs the `video` group")
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, self.options.width)
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self.options.height)
            capture.set(cv2.CAP_PROP_FPS, self.options.rate)
            while capture.grab():
                age = buffer_age(capture.get(cv2.CAP_PROP_POS_MSEC), time.monotonic())
                stamp = self.now() - (age if v4l2 else 0.0)
                decoded, pixels = capture.retrieve()
                if decoded:
                    yield image_message(stamp, pixels)  # type: ignore[arg-type]
            raise InputError(f"the camera at {path} has stopped")
        finally:
            capture.release()

    def from_file(self, path: Path) -> Iterator[Any]:
        """Play a video, or show a photo for ever."""
        if kind_of(path) == "photo":
            from personid_ros.media.images import read_photo

            pixels = _within(read_photo(path), 1920)
            timed = ((number / self.options.rate, pixels) for number in count())
        else:
            from personid_ros.media.video import read_frames

            timed = ((frame.stamp, frame.decode()) for frame in read_frames(path))
        for stamp, picture in self.paced(timed):
            yield image_message(stamp, picture)


def buffer_age(milliseconds: float, monotonic: float) -> float:
    """Return the seconds since V4L2 filled a buffer, from the time that OpenCV gives for it.

    That is on the monotonic clock, except with a few drivers, which leave it zero or use another.
    """
    age = monotonic - milliseconds / 1000
    return age if 0 <= age <= LONGEST_BUFFERING else 0.0


def _within(pixels: Any, side: int) -> Any:
    import cv2

    scale = side / max(pixels.shape)
    if scale >= 1:
        return pixels
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
