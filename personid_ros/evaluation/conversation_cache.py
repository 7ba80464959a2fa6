"""Casts a conversation, and has the tracker and the listener perceive it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from personid_ros.errors import InputError
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.simulation.audio import Acoustics
from personid_ros.evaluation.simulation.clips import Talker
from personid_ros.evaluation.simulation.conversations import (
    FRAME_RATE,
    PLOTS,
    Conversation,
    compose,
)
from personid_ros.evaluation.simulation.images import Look
from personid_ros.evaluation.simulation.visits import Visit
from personid_ros.face.tracker import Observation
from personid_ros.voice.segmenter import Segment

_FEWEST, _CAST = 4, 8


@dataclass(frozen=True)
class Scene:
    """`cast` starts with those who take part."""

    cast: Sequence[Talker]
    conversation: Conversation
    observations: Sequence[Observation]
    segments: Sequence[tuple[float, Segment]]


def stage_scene(
    cache: FeatureCache,
    talkers: Sequence[Talker],
    plot: str,
    look: Look,
    sound: Acoustics,
    repeat: int,
    rate: float = FRAME_RATE,
) -> Scene:
    """Everyone speaks first once before anyone does twice, and the others are drawn by lot."""
    if len(talkers) < _FEWEST:
        raise InputError(
            f"conversations need {_FEWEST} people with a video of them talking, and twice that "
            "to cross-validate"
        )

    def chance(*salt: object) -> np.random.Generator:
        return np.random.default_rng([cache.seed, repeat, zlib.crc32(repr(salt).encode())])

    first = talkers[repeat % len(talkers)]
    others = (talkers[index] for index in chance().permutation(len(talkers)))
    cast = [first, *(one for one in others if one is not first)][:_CAST]
    conversation = compose(PLOTS[plot], cast, chance(plot))
    seconds, key = conversation.seconds, (plot, repeat, *(one.name for one in cast))
    observations = cache.watch(
        (look, rate, *key),
        lambda: Visit(seconds, conversation.camera(look, chance(look)), None).frames(rate=rate),
    )
    segments = cache.listen(
        (
            sound,
            *(repr((cue.start, cue.talker.name)) for cue in conversation.cues),
            plot == "television",
        ),
        lambda: conversation.audio(sound, cache.ambience, chance(sound)),
    )
    return Scene(cast, conversation, observations, segments)
