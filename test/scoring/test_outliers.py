import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from personid_ros.scoring.outliers import OutlierScore, fit_outlier_score

WIDTH, VOICES = 100, 10


@pytest.fixture(scope="module")
def mixing():
    return np.random.default_rng(2000).normal(size=(VOICES, WIDTH))


def sound(mixing, seconds, rng):
    """Speakers differ in a few directions, and a short sample scatters in all of them."""
    scatter = rng.normal(size=(len(seconds), WIDTH)) / np.sqrt(seconds)[:, None]
    return rng.normal(size=(len(seconds), VOICES)) @ mixing + scatter


@pytest.fixture(scope="module")
def score(mixing, tmp_path_factory):
    rng, path = np.random.default_rng(2001), tmp_path_factory.mktemp("outliers") / "fit.npz"
    seconds = rng.uniform(0.5, 3, 2000)
    np.savez(path, **fit_outlier_score(sound(mixing, seconds, rng), seconds, np.ones(WIDTH)))
    return OutlierScore(path)


@settings(max_examples=20)
@given(seed=st.integers(0, 1000), seconds=st.floats(0.5, 3))
def test_sound_samples_score_about_zero_whatever_their_length(mixing, score, seed, seconds):
    rows = sound(mixing, np.full(50, seconds), np.random.default_rng(seed))
    assert np.mean([score(row, seconds) for row in rows]) == pytest.approx(0, abs=0.15)


@settings(max_examples=20)
@given(seed=st.integers(0, 1000))
def test_a_shift_counts_more_in_a_new_direction_than_in_one_of_the_speakers(mixing, score, seed):
    rng = np.random.default_rng(seed)
    (row,) = sound(mixing, np.array([2.0]), rng)
    usual, new = rng.normal(size=VOICES) @ mixing, rng.normal(size=WIDTH)
    new *= np.linalg.norm(usual) / np.linalg.norm(new)
    assert score(row + new, 2.0) > score(row + usual, 2.0) + 0.5
