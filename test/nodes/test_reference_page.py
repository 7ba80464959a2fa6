import runpy
from pathlib import Path

from personid_ros.graph.nodes import PEOPLE
from personid_ros.people import learning


def test_the_reference_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/reference.py"))
    page = script["PAGE"].read_text("utf-8")
    assert page == script["reference"](), "run scripts/reference.py"


def test_people_is_declared_with_the_inputs_of_the_learner():
    assert set(PEOPLE.inputs) == set(learning.INPUTS)
