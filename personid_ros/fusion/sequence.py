"""Fuses one track's lists over a window that grows, then slides, and ends with the track."""

from collections import deque
from dataclasses import dataclass

from personid_ros import topics
from personid_ros.fusion.options import FaceSequenceOptions, VoiceSequenceOptions
from personid_ros.scoring.calibration import Calibration, load_calibration
from personid_ros.scoring.methods import layer_for
from personid_ros.scoring.open_set import evidence
from personid_ros.topics import Message, Topic
from personid_ros.values import NBest, Reset

_SILENT_FOR = 30.0
_CLEAR = 4.0  # evidence beyond which a list plainly backs, or rules out, a person


@dataclass
class _Window:
    lists: deque[NBest]
    heard: float
    fused: NBest | None = None


class SequenceFusion:
    """The stage behind `face_sequence` and `voice_sequence`."""

    def __init__(
        self,
        output: Topic[NBest],
        options: FaceSequenceOptions | VoiceSequenceOptions,
        calibration: Calibration,
    ) -> None:
        """Publish on `output`, whose name is also the layer's."""
        self._output, self._length = output, options.window
        self._layer = layer_for(output.name, options.method, calibration)
        self._windows: dict[str, _Window] = {}

    def on_list(self, nbest: NBest) -> list[Message]:
        """Add a list to its track's window. One that comes again is counted once."""
        window = self._windows.get(nbest.track)
        if window is None or not _same_gallery(window.lists[-1], nbest):
            window = self._windows[nbest.track] = _Window(deque(maxlen=self._length), nbest.stamp)
        if not window.lists or window.lists[-1].stamp != nbest.stamp:
            window.lists.append(nbest)
            window.heard = max(window.heard, nbest.stamp)
            if window.fused and _contradicted(window.fused, list(window.lists)[-2:]):
                window.lists = deque(list(window.lists)[-2:], self._length)
            window.fused = self._layer.over_time(window.lists)
        return [self._output(window.fused)] if window.fused else []

    def tick(self, now: float) -> list[Message]:
        """Drop the windows of tracks that have fallen silent."""
        self._windows = {t: w for t, w in self._windows.items() if now - w.heard < _SILENT_FOR}
        return []

    def on_reset(self, reset: Reset) -> list[Message]:
        """Drop windows."""
        for track in reset.tracks or list(self._windows):
            self._windows.pop(track, None)
        return []


def _same_gallery(one: NBest, other: NBest) -> bool:
    return (one.revision, one.enrolled) == (other.revision, other.enrolled)


def _contradicted(fused: NBest, latest: list[NBest]) -> bool:
    """Whether the latest lists rule out the window's person: a swap that the tracker missed."""
    if not fused.hypotheses or evidence(best := fused.hypotheses[0]) < _CLEAR:
        return False
    return not any(
        one.person_id == best.person_id and evidence(one) > -_CLEAR
        for nbest in latest
        for one in nbest.hypotheses
    )


def for_faces(options: FaceSequenceOptions) -> SequenceFusion:
    """Build `face_sequence`."""
    return SequenceFusion(topics.FACE_SEQUENCE, options, load_calibration(options.calibration))


def for_voices(options: VoiceSequenceOptions) -> SequenceFusion:
    """Build `voice_sequence`."""
    return SequenceFusion(topics.VOICE_SEQUENCE, options, load_calibration(options.calibration))
