"""A quick seeded subset of `personid evaluate`.

The shipped coefficients have seen these people, so this guards against regressions; the figures in
docs/results.md are cross-validated.
"""

import players
import pytest

from personid_ros.evaluation.dataset import Dataset
from personid_ros.evaluation.experiment import Plan, evaluate
from personid_ros.evaluation.metrics import figures
from personid_ros.evaluation.simulation.conditions import CONDITIONS

pytestmark = pytest.mark.usefixtures("neural")


def scored(shared, condition, backend="neural", **plan):
    plan = Plan([condition], visits=16, store_sizes=(1, 5), **plan)
    cache, dataset = players.feature_cache(shared, backend), players.dataset(shared)
    return {
        method: {
            layer: figures([one.layers[layer] for one in visits]) for layer in visits[0].layers
        }
        for (method, _), visits in evaluate(plan, cache, dataset, players.options(backend)).items()
    }


FEWER_RIGHT = dict.fromkeys(("everything", "off-camera-noisy", "off-camera-short"), 12)
FEWER_RIGHT["off-camera-far"] = 14
# A stranger whose lips never move is taken for someone off camera, so here only the enrolled half
# of the visitors can end right. The conditions with a jaw ask for all of them.
FEWER_RIGHT |= dict.fromkeys(("enrolled-by-voice", "crossing", "bystander"), 8)
# Through a faulty sensor, many visitors rightly stay `unsure`. test/scoring has more of them.
FEWER_RIGHT |= {name: 4 for name in CONDITIONS if name.startswith("matched-")}
FEWER_RIGHT["matched-telephone"] = 12


@pytest.mark.parametrize("condition", CONDITIONS)
def test_nobody_is_misnamed_and_visits_end_right(shared, condition):
    user = scored(shared, condition)["default"]["user"]
    assert user.wrong_names.count == 0
    assert user.right_at_end.count >= FEWER_RIGHT.get(condition, 15)


def test_the_classic_back_ends_misname_nobody(shared):
    user = scored(shared, "clean", "classic")["default"]["user"]
    assert user.wrong_names.count == 0
    assert user.right_at_end.count >= 13


def test_the_papers_method_ranks_well_but_names_strangers_in_small_stores(shared):
    found = scored(shared, "clean", rivals=["paper"])
    paper = found["paper"]["multimodal"]
    assert paper.recognition.count >= 0.95 * paper.recognition.total > 0
    assert paper.wrong_names.count >= 2
    assert found["default"]["multimodal"].wrong_names.count == 0


def test_fitting_and_scoring_share_nobody(shared):
    few = players.dataset(shared)
    dataset = Dataset(few.faces, few.voices[:6], few.voices[6:])
    for half in (0, 1):
        fitted, scored = (
            {*one.faces, *one.voices, *one.extras}
            for one in (dataset.for_fitting(1 - half), dataset.for_scoring(half))
        )
        assert len(fitted) == len(scored) == 8
        assert not fitted & scored
