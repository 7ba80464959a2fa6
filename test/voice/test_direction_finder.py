"""Where a turn came from, by the microphones or by a driver."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from microphones import SQUARE, heard_from

from personid_ros import Recognizer
from personid_ros.errors import InputError
from personid_ros.media.audio import MonoStream, read_sounds
from personid_ros.scoring.azimuths import same_speaker
from personid_ros.values import AZIMUTHS, Bearing, Sound, Turn
from personid_ros.voice.direction import DirectionFinder
from personid_ros.voice.options import VoiceOptions

TURN = Turn(2.0, 1.0, loudness=(1.0,))
BURSTS = np.random.default_rng(0).normal(0, 0.05, 40_000) * (np.arange(40_000) % 4000 < 1200)


def degrees(finder, turn=TURN):
    found = (np.degrees(AZIMUTHS[np.argmax(d.evidence)]) for d in finder.located(turn).directions)
    return [round((azimuth + 180) % 360 - 180) for azimuth in found]


def finder_for(microphones, channels):
    finder = DirectionFinder(VoiceOptions(microphone_positions=tuple(np.ravel(microphones))))
    for at in range(0, len(channels), 700):
        finder.hear(Sound(at / 16_000, channels[at : at + 700, 0], channels[at : at + 700]))
    return finder


@settings(max_examples=10)
@given(st.integers(-35, 35), st.sampled_from([1, 3, 10]))
def test_a_flat_array_of_any_size_finds_any_azimuth(step, scale):
    channels = heard_from(BURSTS, 5 * step, SQUARE * scale)
    assert degrees(finder_for(SQUARE * scale, channels)) == [5 * step] * 2


def test_a_pair_takes_the_side_that_is_ahead():
    pair = np.array([[-0.05, 0, 0], [0.05, 0, 0]])
    assert degrees(finder_for(pair, heard_from(BURSTS, -140, pair))) == pytest.approx(
        [-40] * 2, abs=5
    )


def test_channels_that_are_no_microphones_are_left_out():
    channels = np.column_stack([BURSTS, heard_from(BURSTS, 60), BURSTS]).astype(np.float32)
    listed = np.pad(SQUARE, ((1, 1), (0, 0)), constant_values=np.nan)
    assert degrees(finder_for(listed, channels)) == [60, 60]


@pytest.mark.parametrize(("second", "odds"), [(25, 1.0), (55, 0.1), (-160, 0.1)])
def test_a_turn_from_elsewhere_is_less_likely_to_be_the_same_voice(second, odds):
    turns = [finder_for(SQUARE, heard_from(BURSTS, at)).located(TURN) for at in (20, second)]
    assert math.exp(same_speaker(*(one.directions for one in turns))) == pytest.approx(
        odds, abs=0.02
    )
    assert same_speaker(turns[0].directions, ()) == 0


def test_silence_points_nowhere():
    (first, _) = finder_for(SQUARE, np.zeros((40_000, 4), np.float32)).located(TURN).directions
    assert np.ptp(first.evidence) < 0.1


def test_a_list_that_does_not_fit_is_one_error_and_no_direction(caplog):
    finder = finder_for(SQUARE, heard_from(BURSTS, 0)[:, :2])
    assert "lists 4 microphones, but the audio has 2 channels" in finder.fault
    assert ([one.message for one in caplog.records], degrees(finder)) == ([finder.fault], [])


@pytest.mark.parametrize(
    ("positions", "error"),
    [
        ((0, 0, 0, 1), "not 4 numbers"),
        ((0, 0, 0), "from 2 to 16"),
        ((-22.85, 0, 0, 22.85, 0, 0), "in metres"),
        ((0, 0, math.nan, 0.1, 0, 0), "in metres"),
        ((0, 0, 0, 0, 0, 0), "must span"),
    ],
)
def test_an_impossible_array_is_refused(positions, error):
    with pytest.raises(InputError, match=error):
        VoiceOptions(microphone_positions=positions)


@pytest.mark.parametrize(
    ("options", "azimuth"),
    [({}, -40), ({"direction_ahead": 90.0}, 50), ({"direction_clockwise": True}, 40)],
)
def test_a_drivers_bearing_holds_until_it_changes(options, azimuth):
    finder = DirectionFinder(VoiceOptions(**options))
    for stamp, yaw in ((-20.0, 170), (-5.0, 40), (2.5, 0)):
        finder.add_bearing(Bearing(stamp, math.radians(yaw)))
    assert degrees(finder) == [azimuth] * 2
    assert degrees(finder, Turn(100.0, 99.0, loudness=(1.0,))) == []


def test_a_single_report_counts_only_for_its_own_sound():
    finder = DirectionFinder(VoiceOptions())
    finder.add_bearing(Bearing(1.2, math.radians(-30), held=False))
    assert degrees(finder) == [30]


@pytest.mark.parametrize("rate", [16_000, 48_000])
def test_channels_stay_in_step_with_the_mono_samples(rate):
    rows = heard_from(BURSTS, 30)
    plain, stream = MonoStream(2), MonoStream(2, keep_channels=True)
    for chunk in np.split(rows, 100):
        mono = stream.convert(chunk.ravel(), rate, 4)
        np.testing.assert_allclose(mono, plain.convert(chunk.ravel(), rate, 4), atol=1e-6)
        np.testing.assert_allclose(stream.take_channels()[:, 2], mono, atol=1e-6)


@pytest.mark.parametrize("distance", [50, 150, 250])
def test_a_real_talker_is_found_within_five_degrees(shared, neural, tmp_path, distance):
    recognizer = Recognizer(tmp_path / "people.db", microphone_positions=SQUARE)
    path = shared / f"data/acoustics/array/a180e20_{distance}cm_1.flac"
    for sound in read_sounds(path, keep_channels=True):
        at = recognizer.hear(sound.channels, sound.stamp).presence.position
    assert math.degrees(math.atan2(at.x, at.z)) == pytest.approx(-90, abs=5)
    assert math.degrees(math.asin(-at.y / at.distance)) == pytest.approx(20, abs=10)
    with pytest.raises(InputError, match="lists 4 microphones, but the audio has 1 channel:"):
        recognizer.hear(np.zeros(160, np.int16), 10.0)
