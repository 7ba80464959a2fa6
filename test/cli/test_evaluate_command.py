import json

import pytest

from personid_ros.cli.main import main
from personid_ros.scoring.calibration import read_calibration


@pytest.fixture
def staging(shared, neural, tmp_path):
    """Arguments that stage from four people with five photos each."""
    for kind, source in (("faces", "faces/caltech"), ("voices", "voices/librispeech")):
        for person in sorted((shared / "data" / source).iterdir())[12:16]:
            (tmp_path / kind / person.name).mkdir(parents=True)
            for file in sorted(person.iterdir())[:5]:
                (tmp_path / kind / person.name / file.name).symlink_to(file)
    return ["--faces", str(tmp_path / "faces"), "--voices", str(tmp_path / "voices")]


def user_figures(capsys):
    records = map(json.loads, capsys.readouterr().out.splitlines())
    return next(record for record in records if record["layer"] == "user")


def test_a_staged_bag_is_a_regression_test_that_can_fail(staging, tmp_path, capsys):
    suite = tmp_path / "suite"
    keep = ["--condition", "clean", "--visits", "2", "--keep", str(suite), "--json"]
    assert main(["evaluate", *staging, *keep]) == 0
    assert user_figures(capsys)["right_at_end"]["count"] == 2

    again = ["evaluate", str(suite / "bag"), "--labels", str(suite / "labels.csv"), "--strict"]
    again += ["--store", str(suite / "people.db"), "--report", str(tmp_path / "scores.html")]
    assert main(again) == 0
    assert "100.0% (2/2" in capsys.readouterr().out
    assert "reliability" in (tmp_path / "scores.html").read_text()
    (suite / "labels.csv").write_text("start,end,name\n0,6,Person 3\n")
    assert main(again) == 1
    assert "1 of 1 visits were misnamed" in capsys.readouterr().err


def test_calibrate_writes_a_file_that_the_stages_load(staging, tmp_path, capsys):
    output, report = tmp_path / "own.json", tmp_path / "fit.html"
    files = ["--output", str(output), "--report", str(report)]
    assert main(["calibrate", *staging, "--takes", "2", *files]) == 0
    assert "Agre Stab Diff0 Ent" in capsys.readouterr().out
    assert "True positive rate" in report.read_text()
    assert read_calibration(output)["neural"].evidence["face/sequence"]["Score"] > 0

    (tmp_path / "own.yaml").write_text(f"/**:\n  ros__parameters:\n    calibration: {output}\n")
    quick = ["evaluate", *staging, "--condition", "face-only", "--visits", "8", "--json"]
    confidences = []
    for extra in ([], ["--params-file", str(tmp_path / "own.yaml")]):
        assert main([*quick, *extra]) == 0
        confidences.append(user_figures(capsys)["confidence_unknown"])
    assert confidences[0] != confidences[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "give one of"),
        (["--faces", "."], "both --faces and --voices"),
        (["--faces", ".", "--voices", ".", "--condition", "claen"], "try clean"),
        (["some.mcap"], "needs --labels"),
    ],
)
def test_a_wrong_call_gets_one_line(words, cause, capsys):
    assert main(["evaluate", *words]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_conversations_are_scored_and_too_few_people_are_refused(shared, neural, tmp_path, capsys):
    words = ["evaluate", "--videos", str(tmp_path), "--condition", "two", "--visits", "1", "--json"]
    assert main(words) == 1
    assert "need 4 people" in capsys.readouterr().err
    for name in ("grid-02", "grid-03", "grid-04", "lrs3-03"):
        (tmp_path / name).symlink_to(shared / "data/audiovisual/talking" / name)
    assert main([*words, "--strict"]) == 0
    records = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [one["enrolled_by"] for one in records] == ["face", "voice", "both", "all"]
    assert records[-1]["speaker_picked"]["count"] == records[-1]["speaker_picked"]["total"] == 6
