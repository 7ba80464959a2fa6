from dataclasses import replace
from pathlib import Path

import pytest

from personid_ros.fusion.options import FaceSequenceOptions
from personid_ros.fusion.sequence import for_faces
from personid_ros.graph.configuration import load_options
from personid_ros.papers.fusion import WINDOW
from personid_ros.values import Hypothesis, NBest, Reset


def single(stamp, confidence=0.9, track="f", **scores):
    hypotheses = tuple(Hypothesis(name, s, 40 * s - 15) for name, s in scores.items())
    return NBest(stamp, track, hypotheses, confidence, enrolled=len(scores))


def scores(messages):
    return {one.person_id: one.score for one in messages[0].value.hypotheses}


def test_the_papers_window_starts_at_two_lists_then_grows_and_slides():
    stage = for_faces(FaceSequenceOptions(method="paper", window=2))
    assert stage.on_list(single(0, 0.5, a=0.75, b=0.25, c=0.0)) == []
    second = stage.on_list(single(1, 0.25, b=1.0, a=0.0, c=0.0))
    assert scores(second) == pytest.approx({"a": 0.5, "b": 0.5, "c": 0.0})
    third = stage.on_list(single(2, 0.75, c=1.0, a=0.0, b=0.0))
    assert scores(third) == pytest.approx({"c": 0.75, "b": 0.25, "a": 0.0})
    assert (third[0].value.quality["Agre"], third[0].value.quality["Stab"]) == (0.5, 0.5)


def test_the_papers_file_sets_its_method_and_window_everywhere():
    options = load_options(Path(__file__).parents[2] / "config/paper.yaml", {})
    assert {one.method for one in options.values() if hasattr(one, "method")} == {"paper"}
    assert {one.window for one in options.values() if hasattr(one, "window")} == {WINDOW}


def test_a_hundred_frames_of_one_pose_are_one_witness():
    stage = for_faces(FaceSequenceOptions())
    lists = [stage.on_list(single(n / 10, a=0.4))[0].value for n in range(100)]
    assert lists[-1].hypotheses[0].face == pytest.approx(lists[0].hypotheses[0].face, abs=1.0)


def test_a_store_of_one_does_not_make_a_stranger_a_sure_match():
    assert for_faces(FaceSequenceOptions()).on_list(single(0, a=0.1))[0].value.confidence < 0.05


@pytest.mark.parametrize("ending", ["another track", "reset", "new gallery"])
def test_evidence_does_not_carry_over(ending):
    stage = for_faces(FaceSequenceOptions())
    stage.on_list(single(0, a=0.9))
    after = single(1, track="g" if ending == "another track" else "f", a=0.1)
    if ending == "reset":
        stage.on_reset(Reset(0.5))
    after = replace(after, revision=int(ending == "new gallery"))
    assert scores(stage.on_list(after)) == pytest.approx({"a": 0.1})


def test_one_contrary_list_is_outvoted_and_two_end_the_window():
    stage = for_faces(FaceSequenceOptions())
    for n in range(10):
        stage.on_list(single(n, a=0.9))
    assert scores(stage.on_list(single(10, a=0.1)))["a"] > 0.8
    assert scores(stage.on_list(single(11, a=0.1))) == pytest.approx({"a": 0.1})
