"""Scoring a bag whose camera pauses between two visits."""

import pytest

from personid_ros import Recognizer, read_photo, topics
from personid_ros.cli.main import main
from personid_ros.evaluation.demo.characters import NEWCOMER, REGULAR
from personid_ros.offline.bags import write_bag
from personid_ros.values import Frame

BOTH = f"0,1,{REGULAR.name}\n20,21,{NEWCOMER.name}\n"


@pytest.fixture(scope="module")
def evaluate(tmp_path_factory):
    folder, frames = tmp_path_factory.mktemp("suite"), []
    recognizer = Recognizer(folder / "people.db", backend="classic")
    for start, person in ((100, REGULAR), (120, NEWCOMER)):
        recognizer.enroll(person.name, person.photo)
        pixels = read_photo(person.photo)
        frames += [topics.IMAGE(Frame(start + step / 10, pixels.copy)) for step in range(10)]
    write_bag(folder / "bag", frames)

    def run(rows):
        (folder / "labels.csv").write_text(f"start,end,name\n{rows}")
        files = [f"--labels={folder}/labels.csv", f"--store={folder}/people.db"]
        return main(["evaluate", str(folder / "bag"), *files, "--backend=classic", "--strict"])

    return run


def test_what_is_said_in_a_pause_does_not_count_against_the_next_visit(evaluate):
    assert evaluate(BOTH) == 0


@pytest.mark.parametrize("before", ["", BOTH])
def test_a_visit_past_the_end_is_refused(evaluate, before, capsys):
    assert evaluate(f"{before}30,35,unknown\n") == 1
    assert "the bag ends before the visit from 30 s" in capsys.readouterr().err


@pytest.mark.parametrize(("span", "status"), [("0.51,0.52", 0), ("10.01,10.02", 1)])
def test_a_visit_between_two_messages_is_judged_by_the_answer_that_holds(evaluate, span, status):
    assert evaluate(f"{span},{REGULAR.name}\n") == status
