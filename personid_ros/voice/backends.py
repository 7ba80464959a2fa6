"""Loads the voice back end that the options ask for, and no other."""

from pkgutil import resolve_name
from typing import cast

from personid_ros.core.encoder import Encoder
from personid_ros.models.choice import choose
from personid_ros.voice.options import VoiceOptions


def load_voice_encoder(options: VoiceOptions) -> Encoder:
    """Load it. Raises `ModelError` only if the neural back end was asked for by name."""
    if options.voice_backend == "paper":
        return cast("Encoder", resolve_name("personid_ros.papers.voices:GmmStatistics")())
    encoder: Encoder = choose(
        "voice",
        options.voice_backend,
        lambda: resolve_name("personid_ros.voice.neural:NeuralVoices")(options),
        lambda: resolve_name("personid_ros.voice.classic:ClassicVoices")(),  # noqa: PLW0108
    )
    return encoder
