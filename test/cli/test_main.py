import json
import os
import shlex
import subprocess
import sys

import pytest

from personid_ros.cli.main import COMMANDS, build_parser, main
from personid_ros.cli.output import printable

PERSONID = [sys.executable, "-m", "personid_ros.cli"]
HEAVY = {"av", "cv2", "huggingface_hub", "onnxruntime", "pgmpy", "rclpy", "rosbags", "sklearn"}


def help_of(capsys, *words):
    with pytest.raises(SystemExit, match="0"):
        main([*words, "--help"])
    return capsys.readouterr().out


def test_the_overview_lists_every_command(capsys):
    overview = help_of(capsys)
    assert [name for name in COMMANDS if f"\n    {name}" not in overview] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example_that_parses(command, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = help_of(capsys, command).splitlines()
    examples = [line for line in lines if line.startswith(f"  personid {command}")]
    assert examples
    for example in examples:
        words = shlex.split(example.partition(" | ")[0], comments=True)[1:]
        assert build_parser(command).parse_args(words).command == command


@pytest.mark.parametrize("words", [["--help"], ["people", "list"], ["models"]])
def test_light_commands_load_no_heavy_library(words):
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        f"from personid_ros.cli.main import main; sys.exit(main({words}))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert HEAVY.isdisjoint(done.stderr.split())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("personid do", ["doctor"]),
        ("personid replay --backend c", ["classic"]),
        ("personid people forg", ["forget"]),
        ("personid doctor --mic", ["--microphone"]),
    ],
)
def test_the_shell_can_complete(line, expected, tmp_path):
    answer = tmp_path / "answer"
    request = {
        "_ARGCOMPLETE": "1",
        "_ARGCOMPLETE_STDOUT_FILENAME": str(answer),
        "COMP_LINE": line,
        "COMP_POINT": str(len(line)),
    }
    subprocess.run(PERSONID, env=os.environ | request, check=True)
    assert answer.read_text().split() == expected


def test_a_fault_is_one_line_and_cannot_steer_the_terminal(tmp_path, capsys):
    store = tmp_path / "\x1b[2Jpeople\n.db"
    store.write_text("not a database")
    assert main(["people", "list", "--store", str(store)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert r"\x1b[2Jpeople\n.db" in line


def test_printable_keeps_names_in_any_script():
    assert printable("Zoë 山田 مریم\u200cزاده") == "Zoë 山田 مریم\u200cزاده"


def test_a_closed_pipe_gives_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PERSONID, "models"], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert done.stderr == b""


def without_ros(*words):
    code = (
        "import sys; sys.modules.update(rclpy=None, personid=None);"
        f"from personid_ros.cli.main import main; sys.exit(main({list(words)}))"
    )
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("command", ["demo", "bringup", "watch"])
def test_a_live_command_says_that_it_needs_ros(command):
    done = without_ros(command)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "needs ROS 2" in line


def test_doctor_says_how_to_get_ros():
    done = without_ros("doctor", "--json")
    checks = {check["subject"]: check for check in map(json.loads, done.stdout.splitlines())}
    assert "[ros]" in checks["ROS"]["remedy"]
    assert (done.returncode, checks["libraries"]["status"]) == (0, "ok")
