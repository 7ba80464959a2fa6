import re
from pathlib import Path

from personid_ros.graph.configuration import load_options

PAGE = (Path(__file__).parents[2] / "docs" / "bags.md").read_text("utf-8")


def example(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_regression_test_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(example("python"), names := {})
    assert names["answers"][-1].status == "known"


def test_the_parameter_file_loads(tmp_path):
    (path := tmp_path / "robot.yaml").write_text(example("yaml"))
    options = load_options(path)
    assert (options["face_id"].max_rate, options["voice_id"].threads) == (10, 2)
