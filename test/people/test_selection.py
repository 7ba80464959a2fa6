from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from made_up import face

from personid_ros.core.encoder import unit
from personid_ros.people.selection import varied, vouched_for

FACES = [face(seed, side=2) for seed in range(8)]


def near(sample, seed):
    return replace(sample, vector=unit(sample.vector + 0.5 * FACES[seed].vector))


@given(st.lists(st.integers(0, 7)), st.sets(st.integers(0, 7)), st.integers(0, 9))
def test_varied_picks_as_many_as_it_may_and_no_repeat(offered, kept, most):
    picked = varied([FACES[i] for i in offered], most, [FACES[i].vector for i in kept])
    new = {id(FACES[i]) for i in set(offered) - kept}
    assert len({id(sample) for sample in picked} & new) == len(picked) == min(most, len(new))


def test_varied_starts_with_the_first_and_goes_on_with_the_least_like_it():
    picked = varied([FACES[0], near(FACES[0], 1), FACES[2]], 2)
    assert np.array_equal([one.vector for one in picked], [FACES[0].vector, FACES[2].vector])


def test_a_loner_is_dropped_only_if_enough_others_remain():
    samples = [FACES[7], *(near(FACES[0], seed) for seed in (1, 2, 3))]
    assert [len(vouched_for(samples, least, 0.5)) for least in (2, 3, 4, 10)] == [3, 3, 4, 4]
    assert vouched_for(samples, 3, 0.5)[0] is samples[1]
    assert len(vouched_for(samples[:1], 3, 0.5)) == 1
