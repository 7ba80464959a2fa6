"""Replays hours of staged visits, and prints the memory in use after each.

A few minutes of visits are staged once, and played again and again with advancing stamps. Half
of the visitors are strangers, every visit has a name that was never heard before, and nothing
resets the stages. Frames are small and few, and the sensors are off between visits, so that
eight hours take minutes.

    python -m benchmarks.soak --hours 8
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from benchmarks.company import DATA
from personid_ros import topics
from personid_ros.evaluation.simulation import audio, corpus, visits
from personid_ros.evaluation.simulation.conditions import CONDITIONS
from personid_ros.face.photo import faces_in
from personid_ros.graph.pipeline import Pipeline
from personid_ros.offline.bags import read_bag, write_bag
from personid_ros.offline.replay import load_pipeline, replay
from personid_ros.people.store import Store
from personid_ros.topics import Message
from personid_ros.values import DialogueEvent, Frame
from personid_ros.voice.recording import speech_in

START = 1.7e9
PEOPLE = 12
PLOTS = ("clean", "swap", "bystander", "off-camera", "voice-only")
VISITS = 24
SIZE = (320, 240)
MOST_GROWTH = 5.0  # MB


def stage(folder: Path, rate: float, period: float) -> None:
    """Enrol half of the people in `folder`/people.db, and write one lap as `folder`/lap."""
    face, voice = Pipeline().encoders
    photos = corpus.people_in([DATA / "faces" / "caltech"])[:PEOPLE]
    readers = corpus.people_in([DATA / "voices" / "librispeech"])[:PEOPLE]
    pairs = (
        (corpus.read_faces(p, face, most=8), corpus.read_voice(r))
        for p, r in zip(photos, readers, strict=True)
    )
    people = [(faces, speech) for faces, speech in pairs if faces and speech]
    for faces, speech in people[::2]:
        views = [view.sample for one in faces.enrolled for view in faces_in(face, one.pixels)[:1]]
        Store(folder / "people.db").add(faces.name, "", views + speech_in(voice, speech.enrolled))

    def lap() -> Iterator[Message]:
        rng, ambience = np.random.default_rng(0), audio.read_ambience()
        for index, plot in zip(range(VISITS), cycle(PLOTS)):
            faces, voices = zip(*(people[(index + n) % len(people)] for n in (0, 3)), strict=True)
            visit = visits.stage(CONDITIONS[plot], faces, voices, ambience, rng)
            for topic, value in visit.messages(START + index * period, rate):
                yield topic(_small(value) if topic is topics.IMAGE else value)
            yield topics.DIALOGUE(DialogueEvent(START + index * period + visit.seconds, "spoken"))

    write_bag(folder / "lap", lap())


def _small(frame: Frame) -> Frame:
    return Frame(
        frame.stamp, lambda: cv2.resize(frame.decode(), SIZE, interpolation=cv2.INTER_AREA)
    )


def laps(bag: Path, period: float) -> Iterator[tuple[float, Message]]:
    """Read the bag again and again, each time later."""
    rng = np.random.default_rng(0)
    for shift in count(0.0, VISITS * period):
        for now, (topic, value) in read_bag(bag):
            name = {}
            if topic is topics.DIALOGUE:
                name["first_name"] = "".join(rng.choice(list("aeiouklmnrst"), 7))
            yield now + shift, topic(replace(value, stamp=value.stamp + shift, **name))


def main() -> int:
    """Print a line for each eighth of the run. Fail if memory grows after the first."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--hours", type=float, default=8.0)
    parser.add_argument("--rate", type=float, default=2.0, help="frames a second")
    parser.add_argument("--period", type=float, default=40.0, help="seconds from visit to visit")
    args = parser.parse_args()
    threadpool_limits(1)
    cv2.setNumThreads(1)
    with TemporaryDirectory() as name:
        stage(folder := Path(name), args.rate, args.period)
        pipeline = load_pipeline(Store(folder / "people.db"))
        print("back ends:", *(encoder.backend for encoder in pipeline.encoders))
        print("hours  resident MB  Python blocks  processor s  arrivals  identified")
        memory, events, spent = [], Counter[str](), time.process_time()
        for topic, value in replay(laps(folder / "lap", args.period), pipeline):
            if topic is topics.EVENTS:
                events[value.kind] += 1
            if (hours := (value.stamp - START) / 3600) >= args.hours * (len(memory) + 1) / 8:
                memory.append(psutil.Process().memory_info().rss / 1e6)
                before, spent = spent, time.process_time()
                print(
                    f"{hours:5.2f}  {memory[-1]:11.1f}  {sys.getallocatedblocks():13}  "
                    f"{spent - before:11.1f}  {events['arrived']:8}  {events['identified']:10}",
                    flush=True,
                )
                if len(memory) == 8:
                    break
    growth = max(memory) - memory[0]
    print(f"growth after the first eighth: {growth:.1f} MB")
    return int(growth > MOST_GROWTH or not events["identified"])


if __name__ == "__main__":
    sys.exit(main())
