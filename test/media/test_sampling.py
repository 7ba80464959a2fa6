import numpy as np
import pytest

from personid_ros.media.sampling import FrameSampler

LIT, DARK = (np.full((32, 32, 3), shade, np.uint8) for shade in (120, 8))


def taken(rate, is_lit, *, face_in_the_dark=False, seconds=4):
    sampler, numbers = FrameSampler(max_rate=15.0), []
    for number in range(rate * seconds):
        if sampler.takes(number / rate):
            lit = is_lit(number)
            sampler.saw(LIT if lit else DARK, face=lit or face_in_the_dark)
            numbers.append(number)
    return numbers


@pytest.mark.parametrize("face_in_the_dark", [False, True])
@pytest.mark.parametrize(("rate", "period"), [(30, 2), (45, 3), (60, 2), (60, 4)])
def test_a_strobe_ends_up_on_its_lit_frames_in_any_phase(rate, period, face_in_the_dark):
    for phase in range(period):
        numbers = taken(
            rate, lambda n, at=phase: n % period == at, face_in_the_dark=face_in_the_dark
        )
        assert {number % period for number in numbers if number >= rate} == {phase}


def test_a_face_in_good_light_gets_a_steady_stride():
    assert taken(30, lambda _: True) == list(range(0, 120, 2))


@pytest.mark.parametrize("rate", [2, 15])
def test_a_slow_camera_loses_no_frame_in_an_empty_room(rate):
    assert taken(rate, lambda _: False) == list(range(4 * rate))
