import numpy as np
import pytest

from personid_ros.nodes.transport.frame_gate import FrameGate


def steady(lag=0.0):
    gate = FrameGate(depth=10)
    assert all(gate.admits(n / 10, n / 10 + lag) for n in range(20))
    return gate


def test_a_slow_driver_or_another_clock_loses_nothing():
    assert steady(lag=0.9).lost == steady(lag=-86_400.0).lost == 0


@pytest.mark.parametrize("error", [-1.0, -0.5, 0.5, 1.0])
def test_stamps_that_are_steadily_off_lose_nothing_to_jitter(error):
    gate, delays = FrameGate(depth=10), np.random.default_rng(0).uniform(0.03, 0.2, 300)
    assert all(gate.admits(9 + n / 30 + error, 9 + n / 30 + lag) for n, lag in enumerate(delays))
    assert gate.lost == 0


def test_a_backlog_is_dropped_up_to_its_fresh_end():
    gate = steady()
    admitted = [n for n in range(20, 30) if gate.admits(n / 10, 2.95)]
    assert (admitted, gate.lost) == ([27, 28, 29], 7)


def test_a_driver_that_becomes_slower_costs_one_queue_of_frames():
    gate = steady()
    assert [gate.admits(n / 10, n / 10 + 1) for n in range(20, 40)] == [False] * 10 + [True] * 10


def test_a_gap_counts_as_lost_frames_but_a_pause_does_not():
    gate = steady()
    assert gate.admits(2.5, 2.5)
    assert gate.admits(60.0, 60.0)
    assert gate.lost == 5


def test_missing_stamps_and_a_jump_back_are_admitted():
    gate = steady()
    assert all(gate.admits(stamp, 9.0 + n) for n, stamp in enumerate([0.5, 0.0, 0.0]))
