"""Real speech on one channel, and something louder on another."""

import numpy as np
import pytest
import soxr

from personid_ros.media.audio import MonoStream, read_recording
from personid_ros.media.channels import ChannelPicker
from personid_ros.values import SAMPLE_RATE

LENGTH = 7 * SAMPLE_RATE


def placed(samples, second, peak):
    start = round(second * SAMPLE_RATE)
    samples = samples[: LENGTH - start]
    return np.pad(samples * peak / np.abs(samples).max(), (start, LENGTH - start - len(samples)))


def hiss(seed):
    return np.random.default_rng(seed).normal(0, 3e-4, LENGTH)


def music():
    rng, time = np.random.default_rng(0), np.arange(SAMPLE_RATE // 4) / SAMPLE_RATE
    pitches = 220 * 2 ** (rng.integers(0, 24, (28, 3, 1, 1)) / 12)
    harmonics = np.arange(1, 5)[:, None]
    notes = np.sin(2 * np.pi * pitches * harmonics * time) / harmonics * np.exp(-6 * time)
    return notes.sum(axis=(1, 2)).ravel()


@pytest.fixture(scope="module")
def sounds(shared):
    first, second = sorted((shared / "data/voices/background").rglob("*.flac"))[:2]
    return {
        "person": placed(read_recording(first), 3.8, 0.1),
        "robot": placed(read_recording(second)[: 3 * SAMPLE_RATE], 0.2, 0.8),
        "clatter": placed(read_recording(shared / "data/acoustics/kitchen_noise.flac"), 0, 0.9),
        "music": placed(music(), 0, 0.9),
    }


def picked(channels, size=1024, rate=SAMPLE_RATE):
    rows = soxr.resample(np.stack(channels, axis=1), SAMPLE_RATE, rate).astype(np.float32)
    picker = ChannelPicker(rate, len(channels))
    pieces = [picker.pick(rows[start : start + size]) for start in range(0, len(rows), size)]
    return np.concatenate(pieces), rows


@pytest.mark.parametrize("other", ["clatter", "music", "robot"])
@pytest.mark.parametrize(("channel", "rate"), [(0, 16_000), (1, 16_000), (1, 44_100)])
def test_speech_wins_against_a_louder_channel(sounds, other, channel, rate):
    channels = [sounds[other]]
    channels.insert(channel, sounds["person"] + hiss(0))
    mono, rows = picked(channels, rate=rate)
    energy = rows[:, channel] ** 2
    assert energy[mono == rows[:, channel]].sum() > 0.9 * energy.sum()


def test_an_array_keeps_its_first_channel_while_the_robot_talks(sounds):
    echo = sounds["person"] + 0.4 * np.roll(sounds["robot"], 900)
    raw = [echo + hiss(seed) for seed in range(1, 5)]
    mono, rows = picked([sounds["person"] + hiss(0), *raw, sounds["robot"]])
    np.testing.assert_array_equal(mono, rows[:, 0])


def test_the_choice_does_not_depend_on_the_size_of_the_chunks(sounds):
    channels = [sounds["clatter"], sounds["person"]]
    np.testing.assert_array_equal(picked(channels, 160)[0], picked(channels, LENGTH)[0])


def test_speech_on_the_last_of_six_channels_alone_is_no_playback(sounds):
    rows = np.zeros((LENGTH, 6), np.float32)
    rows[:, 5] = sounds["person"]
    mono = MonoStream().convert(rows.ravel(), SAMPLE_RATE, 6)
    assert (mono**2).sum() > 0.99 * (rows**2).sum()
