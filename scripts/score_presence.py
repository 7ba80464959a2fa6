"""Prints the figures of docs/presence.md, from the face tracker alone.

python scripts/score_presence.py --faces FOLDER --talking FOLDER [--only WORD] [--every N]

Both folders hold a folder for each person: of whole photos, and of videos with sound.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import permutations
from pathlib import Path
from time import process_time

import numpy as np
from scipy.ndimage import uniform_filter1d

from personid_ros.evaluation.simulation import room
from personid_ros.evaluation.simulation.clips import Clip
from personid_ros.evaluation.simulation.corpus import Portrait, centre_of, files_in, people_in
from personid_ros.evaluation.simulation.room import Person, Room, Sensor, flat
from personid_ros.face.backends import FaceBackend, load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.face.photo import faces_in
from personid_ros.face.tracker import Tracker
from personid_ros.face.view import View
from personid_ros.face.visitors import Visitors
from personid_ros.media.audio import read_recording
from personid_ros.media.images import read_photo
from personid_ros.media.video import read_frames
from personid_ros.scoring.calibration import load_calibration
from personid_ros.values import SAMPLE_RATE, Box, FaceTrack, FaceTracks, Frame, NBest, Pixels

Seen = list[tuple[float, tuple[FaceTrack, ...]]]
QUIET, SLOWED = 0.3, 4.0
POOR = Sensor(noise=5, jpeg=50, flicker=0.15)
FAR = Sensor(noise=4, light=0.4, jpeg=70)


def sweep(time: float) -> float:
    """To and fro by 14 degrees."""
    return 0.25 * math.sin(time)


def look_away(time: float) -> float:
    """Still for 11 s, then 52 degrees aside for 4 s, and back."""
    return float(np.interp(time, (11, 12, 16, 17), (0, 0.9, 0.9, 0.03)))


def passing(time: float) -> float:
    """Across the picture every 6 s."""
    return time % 6 * 130 - 400


@dataclass(frozen=True)
class Bench:
    """Stages one scene for each person, and runs a new tracker on it."""

    backend: FaceBackend
    photos: list[Portrait]
    clips: list[Clip]

    def watch(
        self, number: int, painters: list[room.Painter], sensor: Sensor, seconds: float,
        until: Callable[[FaceTrack], bool] = lambda _: False, rate: float = 10.0,
    ) -> Seen:  # fmt: skip
        """Every fourth wall is plain."""
        rng, tracker, seen = np.random.default_rng(number), Tracker(self.backend, FaceOptions()), []
        backgrounds = [one.pixels for one in self.photos]
        wall = room.cluttered_wall(backgrounds, rng) if number % 4 else room.plain_wall(rng)
        for frame in Room(wall, painters, sensor).frames(seconds, rate):
            if observation := tracker.see(frame):
                seen.append((frame.stamp, observation.tracks.faces))
                if any(map(until, observation.tracks.faces)):
                    break
        return seen

    def cost(self, painter: room.Painter, sensor: Sensor, start: float, end: float) -> str:
        """The tracker's share of a core between two times, with and without all of this."""
        wall = room.cluttered_wall([one.pixels for one in self.photos], np.random.default_rng(0))
        options = FaceOptions(), FaceOptions(picture_after=0.0, turned_away_timeout=0.0)
        trackers, spent = [Tracker(self.backend, one) for one in options], np.zeros(2)
        for number, frame in enumerate(Room(wall, [painter], sensor).frames(end, 15)):
            decoded = Frame(frame.stamp, frame.decode().view)
            for index in (number % 2, 1 - number % 2):  # the second finds the caches warm
                before = process_time()
                trackers[index].see(decoded)
                spent[index] += (process_time() - before) * (frame.stamp >= start)
        return "{:.3f} of a core, against {:.3f}".format(*spent / (end - start))

    def person(self, number: int) -> Person:
        """Someone in clothes of their own colour."""
        clothes = np.random.default_rng([number, 1]).uniform(20, 230, 3).tolist()
        return Person(self.photos[number % len(self.photos)], tuple(clothes))

    def people(self, sensor: Sensor, size: float, *, quiet: bool = False, rate: float = 10) -> str:
        """How soon real people are seen to move, and whether any is taken for a picture."""
        times, pictures = [], 0
        for number, clip in enumerate(self.clips):
            span = quietest(clip) if quiet else (0.0, clip.stamps[-1])
            video = partial(played, clip, span, SLOWED if quiet else 1.0)
            until = (lambda f: f.picture) if quiet else (lambda f: f.picture or not f.still)
            seen = self.watch(number, [flat(video, size)], sensor, 12, until, rate)
            times.append(first(seen, lambda face: not face.still))
            pictures += any(face.picture for face in seen[-1][1])
        moved = [time for time in times if time < math.inf]
        return (
            f"{pictures} of {len(times)} taken for a picture; {len(moved)} seen to move, after "
            f"{np.median(moved):.1f} s (median) and {max(moved):.1f} s (longest)"
        )

    def posters(
        self, sensor: Sensor, size: float, seconds: float = 13, *, busy: bool = False
    ) -> str:
        """Whether a poster is ever taken for a person, and whether it is out from 12 s on."""
        alive = out = 0
        settled = seconds - 1 if busy else 12  # the time for which it is hidden does not count
        for number, photo in enumerate(self.photos):
            painters = [flat(lambda _, photo=photo: photo, size)]
            if busy:
                painters.append(replace(self.person(number + 1), x=passing, size=150))
            seen = self.watch(number, painters, sensor, seconds)
            small = [(t, f) for t, faces in seen for f in faces if f.box.height * 480 < 1.6 * size]
            alive += any(not face.still for _, face in small)
            out += all(face.picture for t, face in small if t >= settled)
        return f"{alive} of {len(self.photos)} ever taken for a person; {out} left out"

    def turning(self, sensor: Sensor) -> str:
        """People turn their back from 1.5 to 6 s."""
        kept = 0
        for number in range(len(self.photos)):
            person = replace(self.person(number), turned=lambda time: 1.5 <= time < 6)
            kept += is_one_track(self.watch(number, [person], sensor, 7))
        return f"{kept} of {len(self.photos)} keep their track"

    def turning_in_clips(self) -> str:
        """The same with real shoulders, as far as the clips show any."""
        kept = 0
        for number, clip in enumerate(self.clips):
            back = replace(clip.head(1), pixels=room.back_of_head(clip.head(1)))

            def video(time: float, clip: Clip = clip, back: Portrait = back) -> Portrait:
                return back if 1 < time < 4 else clip.head(min(time, 1))

            kept += is_one_track(self.watch(number, [flat(video, 110)], Sensor(), 4.5))
        return f"{kept} of {len(self.clips)} keep their track"

    def leaving(self, place: Callable[[float], float], turn: float = math.inf) -> str:
        """People are out of the picture by 3 s, so their track should end by 4.5 s."""
        late = 0
        for number in range(len(self.photos)):
            person = replace(self.person(number), x=place, turned=lambda time: time >= turn)
            late += bool(self.watch(number, [person], Sensor(), 4.8)[-1][1])
        return f"{late} of {len(self.photos)} stay too long"

    def replacing(self, *, same_clothes: bool) -> str:
        """Someone turns away at 1.5 s. At 3 s another is there, and faces the camera at 5 s."""
        face = back = 0
        for number in range(len(self.photos)):
            one = replace(self.person(number), x=vanishing, turned=lambda time: time >= 1.5)
            other = replace(
                self.person(number + 1),
                x=lambda time: 0 if time >= 3 else math.nan,
                turned=lambda time: time < 5,
            )
            other = replace(other, clothes=one.clothes) if same_clothes else other
            seen = self.watch(number, [one, other], Sensor(), 6)
            old = [(t, f) for t, faces in seen for f in faces if f.track == seen[0][1][0].track]
            face += any(t >= 5.5 or (t >= 5 and one.visible) for t, one in old)
            back += any(t > 4.7 for t, _ in old)
        return f"of {len(self.photos)}, {face} faces and {back} backs get the old track"


def returning(backend: FaceBackend, folders: list[Path]) -> str:
    """Each person's first photo is one visit, and each of their next seven is another."""
    views = {
        folder.name: [
            View(face.sample, face.quality)
            for path in files_in(folder, "photo")[:8]
            for face in faces_in(backend, read_photo(path), limit=1)
        ]
        for folder in folders
    }
    calibration = load_calibration("")

    def recalled(earlier: Iterable[str], later: list[View]) -> list[str]:
        visitors = Visitors(backend, calibration, 60.0)
        for name in earlier:
            visitors.follow(FaceTracks(0.0, (FaceTrack(name, Box()),)))
            visitors.learn(views[name][0], NBest(0.0, name))
        return [visitors.recall("", view, FaceTracks(1.0)) for view in later]

    back = [(name, one) for name in views for one in recalled(views, views[name][1:])]
    new = [one for a, b in permutations(views, 2) for one in recalled([a], views[b][1:])]
    return (
        f"of {len(back)} returns, {sum(a == b for a, b in back)} get their own track and "
        f"{sum(b not in (a, '') for a, b in back)} another's; "
        f"{sum(map(bool, new))} of {len(new)} newcomers get the track of the one before them"
    )


def vanishing(time: float) -> float:
    """Gone at 3 s."""
    return 0 if time < 3 else math.nan


def walking_out(time: float) -> float:
    """Out of the picture at 3 s."""
    return float(np.interp(time, (2, 3), (0, 460)))


def played(clip: Clip, span: tuple[float, float], slowed: float, time: float) -> Portrait:
    """A stretch of a clip, forwards and backwards for ever."""
    return clip.to_and_fro(*span, time / slowed)


@cache
def quietest(clip: Clip) -> tuple[float, float]:
    """The span with the least sound."""
    window = round(QUIET * SAMPLE_RATE)
    audio = clip.audio[: round(clip.stamps[-1] * SAMPLE_RATE)].astype(float)
    start = uniform_filter1d(audio**2, window)[window // 2 : -window // 2].argmin() / SAMPLE_RATE
    return start, start + QUIET


def first(seen: Seen, test: Callable[[FaceTrack], bool]) -> float:
    """When a face first passes `test`."""
    return next((time for time, faces in seen if any(map(test, faces))), math.inf)


def is_one_track(seen: Seen) -> bool:
    """Whether one and the same track is in every frame."""
    return len({tuple(face.track for face in faces) for _, faces in seen}) == 1


def whole(backend: FaceBackend, path: Path, images: Iterable[Pixels]) -> Iterator[Portrait]:
    """Whole images, each with the place of the first one's face."""
    place = None
    for pixels in images:
        place = place or centre_of(faces_in(backend, pixels, limit=1)[0].box, pixels)
        yield Portrait(path, pixels, *place)


def read_clip(backend: FaceBackend, path: Path) -> Clip:
    """Up to 4 s of a video."""
    frames = [(frame.stamp, frame.decode()) for frame in read_frames(path) if frame.stamp < 4]
    stamps, images = zip(*frames, strict=True)
    return Clip(list(stamps), list(whole(backend, path, images)), read_recording(path))


def rows(bench: Bench) -> dict[str, Callable[[], str]]:
    """Each scene, by name."""
    panning = replace(POOR, pan=sweep)
    poster, clip = flat(lambda _: bench.photos[0], 110), bench.clips[0]
    talker = flat(partial(played, clip, (0.0, clip.stamps[-1]), 1.0), 110)
    back = replace(bench.person(0), turned=lambda time: time > 1)
    return {
        "cost, a person's first 10 s": lambda: bench.cost(talker, Sensor(), 0, 10),
        "cost, a poster's first 10 s": lambda: bench.cost(poster, Sensor(), 0, 10),
        "cost, a picture": lambda: bench.cost(poster, Sensor(), 11, 21),
        "cost, a picture in a pan": lambda: bench.cost(poster, Sensor(pan=sweep), 11, 21),
        "cost, a back": lambda: bench.cost(back, Sensor(), 3, 13),
        "clips, clear": lambda: bench.people(Sensor(), 130),
        "clips, poor": lambda: bench.people(POOR, 90),
        "clips, far": lambda: bench.people(FAR, 45),
        "clips, panning": lambda: bench.people(panning, 90),
        "clips, 2 Hz": lambda: bench.people(Sensor(), 130, rate=2),
        "quiet, clear": lambda: bench.people(Sensor(), 130, quiet=True),
        "quiet, poor": lambda: bench.people(POOR, 90, quiet=True),
        "posters, clear": lambda: bench.posters(Sensor(), 130),
        "posters, poor": lambda: bench.posters(POOR, 90),
        "posters, far": lambda: bench.posters(FAR, 45),
        "posters, panning": lambda: bench.posters(panning, 90),
        "posters, out of view": lambda: bench.posters(replace(POOR, pan=look_away), 90, 19),
        "posters, passer-by": lambda: bench.posters(Sensor(jpeg=80), 80, 19, busy=True),
        "turning, clear": lambda: bench.turning(Sensor()),
        "turning, panning": lambda: bench.turning(panning),
        "turning, real shoulders": bench.turning_in_clips,
        "leaving, at once": lambda: bench.leaving(vanishing),
        "leaving, back turned": lambda: bench.leaving(walking_out, 1.5),
        "replaced, other clothes": lambda: bench.replacing(same_clothes=False),
        "replaced, same clothes": lambda: bench.replacing(same_clothes=True),
    }


def main() -> None:
    """Print a line for each scene."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--faces", type=Path, required=True)
    parser.add_argument("--talking", type=Path, required=True)
    parser.add_argument("--only", nargs="+", default=[""], help="words in the scenes' names")
    parser.add_argument("--every", type=int, default=1, help="take every Nth person")
    parser.add_argument("--backend", default="neural")
    args = parser.parse_args()
    finder = load_face_encoder(FaceOptions(face_backend="neural"))
    folders = people_in([args.faces])[:: args.every]
    photos = [files_in(one, "photo")[0] for one in folders]
    videos = [files_in(one, "video")[0] for one in people_in([args.talking])[:: args.every]]
    bench = Bench(
        load_face_encoder(FaceOptions(face_backend=args.backend)),
        [next(whole(finder, path, [read_photo(path)])) for path in photos],
        [read_clip(finder, path) for path in videos],
    )
    scenes = rows(bench) | {"returning": partial(returning, bench.backend, folders)}
    for name, score in scenes.items():
        if any(word in name for word in args.only):
            sys.stdout.write(f"{name}: {score()}\n")


if __name__ == "__main__":
    main()
