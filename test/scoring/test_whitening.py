import numpy as np

from personid_ros.core.encoder import unit
from personid_ros.scoring.whitening import Whitening, fit_whitening


def test_it_tells_new_people_apart_under_the_nuisance_that_it_learned_from_others(tmp_path):
    rng = np.random.default_rng(0)
    common, nuisance = rng.normal(size=300), rng.normal(size=(5, 300))

    def person():
        varying = 2 * rng.normal(size=(20, 5)) @ nuisance + rng.normal(0, 0.3, (20, 300))
        return (common + rng.normal(size=300) + varying).astype(np.float32)

    np.savez(tmp_path / "fit.npz", **fit_whitening([person() for _ in range(30)]))
    whitening, people = Whitening(tmp_path / "fit.npz"), (person(), person())

    def margin(encode):
        ada, bo = (np.array([encode(row) for row in rows]) for rows in people)
        return (ada @ ada.T).min() - (ada @ bo.T).max()

    assert margin(unit) < 0
    assert margin(whitening) > 0.3
