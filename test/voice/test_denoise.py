import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from personid_ros.values import SAMPLE_RATE
from personid_ros.voice.denoise import Denoiser
from personid_ros.voice.vad import CHUNK

TIMES = np.arange(100 * CHUNK) / SAMPLE_RATE


def filtered(samples):
    denoiser = Denoiser(CHUNK)
    return np.concatenate([denoiser(one) for one in samples.astype(np.float32).reshape(-1, CHUNK)])


@settings(max_examples=10)
@given(level=st.floats(1e-3, 0.3), pitch=st.floats(150, 1500))
def test_a_steady_hum_is_turned_down_and_a_new_sound_is_not(level, pitch):
    hum = level * np.sin(2 * np.pi * pitch * TIMES)
    late = slice(-10 * CHUNK, None)
    steady, new = filtered(hum)[late], filtered(hum * (TIMES > 2.5))[late]
    assert 0.4 < steady.std() / new.std() < 0.6


def test_digital_silence_stays_silent():
    assert not filtered(np.zeros_like(TIMES)).any()
