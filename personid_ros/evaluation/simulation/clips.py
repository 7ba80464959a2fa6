"""People filmed while they talk, cut into lines that a conversation can be composed of."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.ndimage import uniform_filter1d

from personid_ros.core.encoder import Encoder
from personid_ros.evaluation.simulation.corpus import Portrait, centre_of, cut_out, files_in
from personid_ros.face.photo import faces_in
from personid_ros.media.audio import read_recording
from personid_ros.media.video import read_frames
from personid_ros.values import SAMPLE_RATE, Floats, Pixels, Sound
from personid_ros.voice.turns import TurnFinder

_MOST_CLIPS = 4
_SHORTEST_LINE, _LONGEST_LINE = 0.7, 2.8
_LOCATED_EVERY = 8  # frames
_QUIET_MOMENT, _SLOWED = 0.3, 4.0


@dataclass(frozen=True, eq=False)
class Clip:
    """The head in each frame, and the sound."""

    stamps: list[float]
    heads: list[Portrait]
    audio: Floats

    def head(self, time: float) -> Portrait:
        """The frame nearest to `time`."""
        return self.heads[int(np.abs(np.subtract(self.stamps, time)).argmin())]

    def to_and_fro(self, start: float, end: float, time: float) -> Portrait:
        """The frame at `time` of playing a stretch forwards and backwards for ever."""
        return self.head(end - abs(time % (2 * (end - start)) - (end - start)))


@dataclass(frozen=True, eq=False)
class Line:
    """A stretch of speech in a clip."""

    clip: Clip
    start: float
    seconds: float

    @property
    def audio(self) -> Floats:
        """Its sound."""
        first = round(self.start * SAMPLE_RATE)
        return self.clip.audio[first : first + round(self.seconds * SAMPLE_RATE)]


@dataclass(frozen=True, eq=False)
class Talker:
    """One person. The `spare` lines are kept out of conversations, and there may be none."""

    name: str
    photo: Pixels
    lines: tuple[Line, ...]
    spare: tuple[Line, ...]
    quiet_at: float

    @property
    def enrolled(self) -> Floats:
        """The speech to enrol them from."""
        return np.concatenate([np.empty(0, np.float32), *(line.audio for line in self.spare)])

    def listening(self, time: float) -> Portrait:
        """Nobody is filmed listening, so this is their quietest moment, slowed down."""
        clip, start = self.lines[0].clip, self.quiet_at
        return clip.to_and_fro(start, start + _QUIET_MOMENT, time / _SLOWED)

    def mouthing(self, time: float) -> Portrait:
        """Talking, unheard."""
        line = self.lines[-1]
        return line.clip.to_and_fro(line.start, line.start + line.seconds, time)


def read_talker(folder: Path, encoder: Encoder) -> Talker | None:
    """Read one person's videos; None if none shows a face and holds speech."""
    read = (_read_clip(path, encoder) for path in files_in(folder, "video")[:_MOST_CLIPS])
    clips = [one for one in read if one]
    lines = [line for clip, _ in clips for line in _lines(clip)]
    if not lines:
        return None
    spare = len(lines) // 2 if len(lines) < 6 else 3
    spoken, kept = lines[: len(lines) - spare], lines[len(lines) - spare :]
    window = round(_QUIET_MOMENT * SAMPLE_RATE)
    power = uniform_filter1d(spoken[0].clip.audio.astype(float) ** 2, window)[
        window // 2 : -window // 2
    ]
    quiet_at = power.argmin() / SAMPLE_RATE
    return Talker(folder.name, clips[-1][1], tuple(spoken), tuple(kept), quiet_at)


def _read_clip(path: Path, encoder: Encoder) -> tuple[Clip, Pixels] | None:
    """The clip, and the last frame in which its face was found."""
    frames = [(frame.stamp, frame.decode()) for frame in read_frames(path)]
    found = [
        (index, *centre_of(face.box, frames[index][1]))
        for index in range(0, len(frames), _LOCATED_EVERY)
        for face in faces_in(encoder, frames[index][1], limit=1)
    ]
    if not found:
        return None
    at, xs, ys, sizes = np.array(found).T
    x, y, size = xs.mean(), ys.mean(), float(np.median(sizes))
    heads = []
    for index, (_, pixels) in enumerate(frames):
        head = cut_out(path, pixels, x, y, size)
        moved = [(np.interp(index, at, v) - v.mean()) * head.size / size for v in (xs, ys)]
        heads.append(replace(head, x=head.x + moved[0], y=head.y + moved[1]))
    return Clip([stamp for stamp, _ in frames], heads, read_recording(path)), frames[int(at[-1])][1]


def _lines(clip: Clip) -> list[Line]:
    finder = TurnFinder(gap=0.2, longest=float("inf"))
    lines = []
    for turn in [*finder.hear(Sound(0.0, clip.audio)), *finder.flush()]:
        if turn.seconds >= _SHORTEST_LINE:
            cuts = np.linspace(
                turn.start, turn.end, int(turn.seconds // _LONGEST_LINE) + 2
            ).tolist()
            lines += [Line(clip, start, end - start) for start, end in pairwise(cuts)]
    return lines
