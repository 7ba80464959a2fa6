from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.graph.timeline import Timeline, place_event

T0 = 1.7e9
TIMES = T0 + np.arange(100) / 10
CHUNK = np.zeros(1600, np.float32)


def placed(stamps, nows):
    timeline = Timeline()
    return np.array([timeline.place(*pair) for pair in zip(stamps, nows, strict=True)])


def sounds(stamps, nows):
    timeline = Timeline()
    pairs = zip(stamps, nows, strict=True)
    return np.array([timeline.place_sound(CHUNK, *pair).stamp for pair in pairs])


def close(actual, expected, within=1e-4):
    return np.abs(actual - expected).max() < within


@pytest.mark.parametrize("start", [0.0, T0])
@pytest.mark.parametrize("latency", [-0.2, 0.0, 0.05, 0.8])
def test_sane_stamps_are_kept(start, latency):
    stamps = TIMES - T0 + start
    assert placed(stamps, stamps + latency).tolist() == stamps.tolist()
    assert close(sounds(stamps, stamps + latency), stamps)


@pytest.mark.parametrize("error", np.linspace(-1, 1, 9))
@pytest.mark.parametrize("latency", [0.0, 0.03, 0.2])
def test_frames_that_are_steadily_up_to_a_second_off_keep_their_stamps(error, latency):
    arrivals = TIMES + latency + np.random.default_rng(0).uniform(0, 0.09, 100)
    assert placed(TIMES + error, arrivals).tolist() == (TIMES + error).tolist()


@pytest.mark.parametrize("stamp", [0.0, 12.5])
def test_zero_or_frozen_stamps_become_the_clock(stamp):
    assert close(placed([stamp] * 100, TIMES), TIMES)


@pytest.mark.parametrize("offset", [-T0 + 5, -3600, -37, 2, 3600])
def test_another_clock_is_moved_and_keeps_its_spacing(offset):
    arrivals = TIMES + np.resize([0, 0.07, 0.02], 100)
    assert close(placed(TIMES + offset, arrivals), TIMES)
    assert close(sounds(TIMES + offset, arrivals + 0.1), TIMES)


def test_a_clock_that_is_a_few_seconds_slow_is_found_out_in_about_a_second():
    assert close(placed(TIMES - 3, TIMES)[12:], TIMES[12:])
    assert close(sounds(TIMES - 3, TIMES + 0.1)[12:], TIMES[12:])


@pytest.mark.parametrize("jump", [-3600, -3, 3, 3600])
def test_stamps_that_jump_and_jump_home_again(jump):
    stamps = TIMES + jump * ((TIMES > T0 + 3) & (TIMES < T0 + 6))
    assert close(placed(stamps, TIMES), TIMES)
    assert close(sounds(stamps, TIMES + 0.1), TIMES)


@pytest.mark.parametrize(("stall_from", "speed"), [(0, 50), (2, 50), (2, 2)])
def test_a_backlog_is_not_a_jump(stall_from, speed):
    since = TIMES - T0 - stall_from
    nows = np.where(since >= 0, np.maximum(TIMES, T0 + stall_from + 4 + since / speed), TIMES)
    assert close(placed(TIMES, nows), TIMES)
    assert close(sounds(TIMES, nows), TIMES)


def test_a_growing_backlog_is_not_a_jump():
    assert close(sounds(TIMES, T0 + (TIMES - T0) * 1.5), TIMES)


def test_time_goes_back_with_the_clock():
    laps = np.concatenate([TIMES, TIMES])
    assert close(placed(laps, laps), laps)
    assert close(sounds(laps, laps), laps)


@pytest.mark.parametrize("stamped", [True, False])
def test_jittery_audio_is_contiguous_but_for_a_real_gap(stamped):
    jitter = np.random.default_rng(0).uniform(0, 0.08, 100)
    starts = TIMES + 2.0 * (np.arange(100) >= 50) + jitter
    steps = np.diff(sounds(starts * stamped, starts + 0.1))
    assert close(np.delete(steps, 49), 0.1)
    assert steps[49] == pytest.approx(2.1, abs=0.1)


@pytest.mark.parametrize("stamped", [True, False])
@pytest.mark.parametrize("drift", [0.98, 1.02])
def test_a_drifting_sound_card_stays_near_the_clock(stamped, drift):
    times = T0 + np.arange(6000) / 10 * drift
    stamps = sounds(times * stamped, times + 0.1)
    assert close(stamps, times, within=0.7)
    assert np.mean(np.abs(np.diff(stamps) - 0.1) < 1e-4) > 0.98


@given(st.lists(st.tuples(st.floats(0, 4e9), st.floats(0, 5)), min_size=2, max_size=30))
def test_no_stamp_takes_frames_back_or_far_ahead(steps):
    nows = T0 + np.cumsum([step for _, step in steps])
    times = placed([stamp for stamp, _ in steps], nows)
    assert all(first <= second for first, second in pairwise(times))
    assert (times <= nows + 1.1).all()


def test_a_dialogue_event_may_be_about_earlier_speech():
    assert place_event(T0 - 4, T0) == T0 - 4
    assert [place_event(stamp, T0) for stamp in (0, 12.5, T0 + 60)] == [T0] * 3
