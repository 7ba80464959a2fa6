"""Who spoke, by the direction of sound: masked people in simulated rooms, and a real array."""

import heapq
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyroomacoustics
from scipy.signal import fftconvolve

from personid_ros import topics
from personid_ros.evaluation.simulation.clips import Talker, read_talker
from personid_ros.evaluation.simulation.conversations import MASKED, Conversation, Plot, compose
from personid_ros.evaluation.simulation.corpus import people_in
from personid_ros.evaluation.simulation.visits import Visit
from personid_ros.evaluation.speaker_metrics import judge
from personid_ros.evaluation.trials import gallery_from
from personid_ros.face.photo import faces_in
from personid_ros.graph import wiring
from personid_ros.graph.configuration import load_options
from personid_ros.graph.pipeline import Pipeline
from personid_ros.media.audio import read_recording, read_sounds
from personid_ros.topics import Message
from personid_ros.values import SAMPLE_RATE, Reset, Sound, Turn
from personid_ros.voice.direction import DirectionFinder

HEADER = ("Scene", "Room", "Microphones", "Result")
_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
_CONVERSATIONS, _CHUNK = 16, 1024
_SQUARE = 0.02285 * np.array([[1, 0, 1], [-1, 0, 1], [-1, 0, -1], [1, 0, -1]])  # a ReSpeaker
_PAIR = np.array([[-0.05, 0, 0], [0.05, 0, 0]])
_COS, _SIN = math.cos(math.radians(10)), math.sin(math.radians(10))
# The channels that each uses, and where they are said to be.
_ARRAYS = {
    "none": (slice(0, 4), []),
    "square": (slice(0, 4), _SQUARE.tolist()),
    "square, 10° off": (
        slice(0, 4),
        (_SQUARE @ [[_COS, 0, _SIN], [0, 1, 0], [-_SIN, 0, _COS]]).tolist(),
    ),
    "square, mirrored": (slice(0, 4), (_SQUARE * (-1, 1, 1)).tolist()),
    "pair": (slice(4, 6), _PAIR.tolist()),
}
# RT60 in seconds, decibels of speech over the noise, and the arrays that are tried there.
_ROOMS = ((0.3, 25, ("square",)), (0.6, 25, tuple(_ARRAYS)), (0.6, 10, ("square",)))
_SCENES = {"two masked, 30° apart": (0, 1), "one masked, one off camera": (0,)}


def rows() -> Iterator[list[str]]:
    """The real recordings, the cost, and then each simulated scene."""
    pipelines = {
        name: Pipeline(load_options(None, {"microphone_positions": at}), specs=wiring.STAGES[1:])
        for name, (_, at) in _ARRAYS.items()
    }
    yield from _recorded(pipelines["square"])
    camera = Pipeline(specs=wiring.STAGES[:1])
    (encoder,), outcomes = camera.encoders, defaultdict(list)
    folders = people_in([_DATA / "audiovisual" / "talking"])
    talkers = filter(None, (read_talker(folder, encoder) for folder in folders))
    noise = read_recording(_DATA / "acoustics" / "kitchen_noise.flac")
    for number, cast in zip(
        range(_CONVERSATIONS), zip(talkers, talkers, strict=False), strict=False
    ):
        photos = {one.name: faces_in(encoder, one.photo, limit=1) for one in cast}
        gallery = topics.GALLERY(
            gallery_from({n: [f.sample for f in p] for n, p in photos.items()})
        )
        for index, (scene, in_view) in enumerate(_SCENES.items()):
            rng = np.random.default_rng([number, index])
            script, azimuths = _blocked(cast, in_view, rng)
            film = script.camera(replace(MASKED, sizes=(55, 85)), rng)
            frames = map(topics.IMAGE, Visit(script.seconds, film, None).frames(rate=10))
            seen = [one for _, one in _run(camera, gallery, list(frames))]
            for rt60, snr, arrays in _ROOMS:
                heard = _record(script, azimuths, rt60, noise, snr, rng)
                for name in arrays:
                    sounds = _sounds(heard[:, _ARRAYS[name][0]])
                    inputs = heapq.merge(seen, sounds, key=lambda one: one.value.stamp)
                    published = _run(pipelines[name], gallery, list(inputs))
                    key = scene, f"RT60 {rt60} s, {snr} dB", name
                    outcomes[key].append(judge(published, script, list(photos)))
    for key, found in outcomes.items():
        right = [right for one in found for _, right in one.guesses]
        wrong = sum(sum(one.misnamed) for one in found)
        yield [*key, f"{np.mean(right):.1%} of {len(right)} picked, {wrong} misnamed"]


def _recorded(pipeline: Pipeline) -> Iterator[list[str]]:
    """These talkers are 20 degrees above the array's -x axis."""
    errors, spent, seconds = [], 0.0, 0.0
    options = load_options(None, {"microphone_positions": _ARRAYS["square"][1]})["voice_id"]
    for path in sorted((_DATA / "acoustics" / "array").glob("a180e20_[0-9]*")):
        channels = np.vstack([one.channels for one in read_sounds(path, keep_channels=True)])
        sounds = _sounds(np.pad(channels, ((0, SAMPLE_RATE), (0, 0))))
        published = [one for _, one in _run(pipeline, topics.GALLERY(gallery_from({})), sounds)]
        at = [value for topic, value in published if topic is topics.USER][-1].presence.position
        azimuth, elevation = math.atan2(at.x, at.z), math.asin(-at.y / at.distance)
        errors.append(np.abs(np.degrees([azimuth, elevation]) - (-90, 20)))
        turns: list[Turn] = [value for topic, value in published if topic is topics.VOICE_TRACKS]
        finder, start = DirectionFinder(options), time.process_time()
        for sound in sounds:
            finder.hear(sound.value)
        for turn in {(one.start, one.stamp): one for one in turns}.values():
            finder.located(turn)
        spent, seconds = spent + time.process_time() - start, seconds + len(channels) / SAMPLE_RATE
    azimuth, elevation = np.max(errors, axis=0)
    worst = f"worst of {len(errors)}: {azimuth:.1f}° in azimuth, {elevation:.1f}° in elevation"
    yield ["one talker at 0.5 to 2.5 m", "real", "square", worst]
    yield ["the same", "real", "square", f"{spent / seconds:.3f} of a core"]


def _blocked(
    cast: tuple[Talker, Talker], in_view: tuple[int, ...], rng: np.random.Generator
) -> tuple[Conversation, dict[Talker, float]]:
    """The script, and each person's azimuth. The camera sees 30 degrees to each side."""
    side = rng.choice([-1, 1])
    first = rng.uniform(10, 20) if len(in_view) > 1 else rng.uniform(-15, 15)
    second = first - 30 if len(in_view) > 1 else rng.uniform(45, 135)
    azimuths = dict(zip(cast, np.radians([first, second]) * side, strict=True))
    places = {cast[n]: 0.5 + math.tan(azimuths[cast[n]]) * math.sqrt(3) / 2 for n in in_view}
    return replace(compose(Plot((0, 1), in_view), cast, rng), places=places), azimuths


def _record(
    script: Conversation,
    azimuths: dict[Talker, float],
    rt60: float,
    noise: np.ndarray,
    snr: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """What both arrays hear in a shoebox room, with a kitchen's noise from one more direction."""
    size, yaw = rng.uniform((5, 5, 2.6), (7, 7, 3.2)), rng.uniform(0, 2 * np.pi)
    camera = np.array([*(size[:2] / 2 + rng.uniform(-0.4, 0.4, 2)), 1.2])
    to_room = np.array([[np.sin(yaw), -np.cos(yaw), 0], [0, 0, -1], [np.cos(yaw), np.sin(yaw), 0]])
    absorption, order = pyroomacoustics.inverse_sabine(rt60, size)
    walls = pyroomacoustics.Material(absorption)
    room = pyroomacoustics.ShoeBox(size, SAMPLE_RATE, materials=walls, max_order=order)
    room.add_microphone_array((camera + np.vstack([_SQUARE, _PAIR]) @ to_room).T)
    signals = np.zeros((len(azimuths) + 1, round(script.seconds * SAMPLE_RATE)))
    signals[-1] = noise[rng.integers(len(noise) - signals.shape[1]) :][: signals.shape[1]]
    for cue in script.cues:
        own = signals[list(azimuths).index(cue.talker), round(cue.start * SAMPLE_RATE) :]
        own[: len(cue.line.audio)] = cue.line.audio / cue.line.audio.std()
    for azimuth in (*azimuths.values(), rng.uniform(0, 2 * np.pi)):
        ray = np.array([np.sin(azimuth), -rng.uniform(0, 0.2), np.cos(azimuth)])
        room.add_source(camera + rng.uniform(1, 2) * ray @ to_room)
    room.compute_rir()
    *voices, kitchen = (
        np.column_stack([fftconvolve(signal, heard[n])[: len(signal)] for heard in room.rir])
        for n, signal in enumerate(signals)
    )
    speech = sum(voices)
    mix = speech / speech[signals[:-1].any(axis=0)].std()
    mix += kitchen / kitchen.std() * 10 ** (-snr / 20) + rng.normal(0, 0.005, mix.shape)
    return (0.05 * mix).astype(np.float32)


def _sounds(channels: np.ndarray) -> list[Message]:
    chunks = ((at, channels[at : at + _CHUNK]) for at in range(0, len(channels), _CHUNK))
    return [topics.AUDIO(Sound(at / SAMPLE_RATE, rows[:, 0].copy(), rows)) for at, rows in chunks]


def _run(
    pipeline: Pipeline, gallery: Message, inputs: list[Message]
) -> list[tuple[float, Message]]:
    pipeline.send(topics.RESET(Reset(0.0)), 0.0)
    pipeline.send(gallery)
    return [(one.value.stamp, out) for one in inputs for out in pipeline.send(one, one.value.stamp)]
