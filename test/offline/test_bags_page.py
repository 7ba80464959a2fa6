import re
from pathlib import Path

from personid_ros.graph.configuration import load_options

DOCS = Path(__file__).parents[2] / "docs"


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_regression_test_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(example("bags.md", "python"), names := {})
    assert names["answers"][-1].status == "known"


def test_the_parameter_file_loads(tmp_path):
    (path := tmp_path / "robot.yaml").write_text(example("robot.md", "yaml"))
    options = load_options(path)
    assert (options["face_id"].max_rate, options["voice_id"].threads) == (10, 2)
