"""Samples and encoders made of random numbers, for tests of the store."""

import zlib

import numpy as np

from personid_ros.core.encoder import unit
from personid_ros.values import Sample


class HashEncoder:
    """Gives each sample a vector of its own."""

    backend = "neural"

    def __init__(self, modality="face", key=None, size=64):
        self.modality, self.key, self.size = modality, key or f"{modality}-hash", size
        self.calls = 0

    def encode(self, data):
        self.calls += 1
        stored = data if self.modality == "face" else data.astype(np.float16)
        return unit(np.random.default_rng(zlib.crc32(stored.tobytes())).normal(size=self.size))


def face(seed, side=112):
    data = np.random.default_rng(seed).integers(0, 256, (side, side, 3), np.uint8)
    return Sample("face", data, "face-hash", HashEncoder().encode(data))


def speech(seed, seconds=1.0):
    data = np.random.default_rng(seed).uniform(-1, 1, int(seconds * 16000)).astype(np.float32)
    return Sample("voice", data, "voice-hash", HashEncoder("voice").encode(data))


def samples_of(number):
    return [face(2 * number), face(2 * number + 1), speech(number)]
