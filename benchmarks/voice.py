"""A dialogue of 14 turns, beside plain onnxruntime embedding all turns anew at each turn."""

import time
from collections.abc import Iterator
from statistics import mean

import numpy as np

from benchmarks import company
from personid_ros import topics
from personid_ros.core.encoder import unit
from personid_ros.evaluation.simulation.audio import Acoustics, excerpt, recording
from personid_ros.evaluation.simulation.conditions import CONDITIONS
from personid_ros.evaluation.simulation.visits import Visit
from personid_ros.values import SAMPLE_RATE, Floats, Reset
from personid_ros.voice.backends import load_voice_encoder
from personid_ros.voice.options import VoiceOptions

HEADER = ("Sound", "System", "Dialogue, ms", "First turn, ms", "Last turn, ms", "Right", "Ratio")
_TURNS, _TURN, _PERIOD = 14, 1.0, 2.0  # the fusion paper's average session: 14 turns, 14 s
_START = 0.3
_SPEAKERS = (0, 2, 4)


def rows() -> Iterator[tuple[object, ...]]:
    """The peer is given the turns, while personid finds them and runs every later stage too."""
    for condition in ("clean", "noisy-room"):
        yield from ((condition, *row) for row in _compared(CONDITIONS[condition].acoustics))


def _compared(acoustics: Acoustics) -> Iterator[tuple[object, ...]]:
    rng, ambience = np.random.default_rng(0), company.feature_cache().ambience
    dialogues = [
        [
            recording(
                [(_START, excerpt(voice.test, _TURN, rng))], _PERIOD, acoustics, ambience, rng
            )
            for _ in range(_TURNS)
        ]
        for voice in (company.people()[n][1] for n in _SPEAKERS)
    ]
    spoken = slice(round(_START * SAMPLE_RATE), round((_START + _TURN) * SAMPLE_RATE))
    runs = {
        "onnxruntime on the concatenation": _peer([[t[spoken] for t in one] for one in dialogues]),
        "personid": _own(dialogues, "neural"),
        "personid, classic": _own(dialogues, "classic"),
    }
    totals = {name: mean(map(sum, costs)) for name, (costs, _) in runs.items()}
    for name, (costs, named) in runs.items():
        times = totals[name], mean(one[0] for one in costs), mean(one[-1] for one in costs)
        right = sum(one == f"p{n}" for one, n in zip(named, _SPEAKERS, strict=True))
        ratio = f"{next(iter(totals.values())) / totals[name]:.1f}x"
        yield name, *(f"{1000 * one:.0f}" for one in times), f"{right}/{len(named)}", ratio


def _own(dialogues: list[list[Floats]], backend: str) -> tuple[list[list[float]], list[str]]:
    pipeline = company.pipeline(company.gallery(backend), backend)
    costs, named = [], []
    for turns in dialogues:
        pipeline.send(topics.RESET(Reset(0.0)))
        costs.append([])
        for number, audio in enumerate(turns):
            messages = list(Visit(_PERIOD, None, audio).messages(number * _PERIOD))
            start = time.process_time()
            published = [out for one in messages for out in pipeline.send(one, one.value.stamp)]
            costs[-1].append(time.process_time() - start)
        named.append([value for topic, value in published if topic is topics.USER][-1].person_id)
    return costs, named


def _peer(dialogues: list[list[Floats]]) -> tuple[list[list[float]], list[str]]:
    encoder = load_voice_encoder(VoiceOptions(voice_backend="neural"))
    known = unit(
        np.array([encoder.encode(v.enrolled) for _, v in company.people()[: company.ENROLLED]])
    )
    costs, named = [], []
    for turns in dialogues:
        costs.append([])
        for count in range(1, len(turns) + 1):
            start = time.process_time()
            best = (known @ encoder.encode(np.concatenate(turns[:count]))).argmax()
            costs[-1].append(time.process_time() - start)
        named.append(f"p{best}")
    return costs, named
