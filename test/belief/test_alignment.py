from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.belief import alignment
from personid_ros.belief.alignment import Stamp, align, likelihood
from personid_ros.values import Attribution


def back_to_back(*ends):
    return [
        Attribution(end, start, "", "", 1.0) for start, end in zip((0.0, *ends), ends, strict=False)
    ]


def sentence(time, name=""):
    return Stamp(time, is_sentence=True, on_arrival=True, names=(name, ""))


def test_a_second_sentence_settles_which_utterance_the_first_reports():
    utterances = back_to_back(1.5, 2.5)
    assert 0.1 < align([sentence(2.6, "ada")], utterances)[0, 0] < 0.5
    assert (align([sentence(2.6, "ada"), sentence(3.3, "bob")], utterances).diagonal() > 0.9).all()


def test_a_stamp_far_from_all_speech_reports_none():
    assert align([Stamp(1.5), Stamp(9.0)], back_to_back(1.5)).tolist() == [[1.0], [0.0]]
    assert align([Stamp(1.5)], []).shape == (1, 0)


@given(st.lists(st.floats(0.3, 7.9), min_size=1, max_size=4))
def test_it_equals_the_sum_over_all_alignments(times):
    stamps, utterances = [sentence(time) for time in sorted(times)], back_to_back(1.0, 2.2, 3.0)
    factors = {-1: alignment._OUT_OF_ORDER, 0: alignment._SAME_UTTERANCE, 1: 1.0}
    expected = np.zeros((len(stamps), 3))
    for path in product(range(3), repeat=len(stamps)):
        emitted = [likelihood(s, utterances[u]) for s, u in zip(stamps, path, strict=True)]
        steps = [factors[step] for step in np.sign(np.diff(path))]
        expected[range(len(stamps)), path] += np.prod(emitted + steps)
    assert align(stamps, utterances) == pytest.approx(expected / expected.sum(axis=1)[:, None])
