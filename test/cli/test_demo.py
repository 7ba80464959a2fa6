import os
import subprocess
import sys

import pytest

from personid_ros.evaluation.demo.script import ACTS
from personid_ros.people.store import default_path
from personid_ros.values import UserId


def run_demo(folder, **environment):
    command = [sys.executable, "-m", "personid_ros.cli", "demo"]
    scratch = folder / "tmp"
    scratch.mkdir()
    environment |= {"TMPDIR": str(scratch), "XDG_DATA_HOME": str(folder / "data")}
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    first, _, second, _, third = done.stdout.split("\n\n")[1:6]
    assert "/personid/user: Eileen Collins" in first
    assert second.index("a stranger") < second.index("/personid/user: Grace Hopper")
    assert "Robot: Hello, Grace Hopper!" in third
    assert "Visitor:" not in third
    assert "Grace Hopper" in (folder / "personid-demo.html").read_text()
    assert not (folder / "data" / "personid" / default_path().name).exists()
    assert list(scratch.iterdir()) == []
    return done


@pytest.mark.live
def test_the_demo_needs_no_models_and_says_so_once(tmp_path):
    done = run_demo(tmp_path)
    assert done.stderr.count("Using the classic face back end") == 1
    assert "Traceback" not in done.stderr


def test_the_demo_with_the_neural_back_ends(neural, tmp_path):
    assert "neural face and neural voice" in run_demo(tmp_path).stdout


LEARNED = ["Robot: I will remember you, Grace."]


@pytest.mark.parametrize(
    ("statuses", "said", "missing"),
    [
        ("unsure unknown unsure known", LEARNED, ""),
        ("", LEARNED, "the status did not become `unknown`"),
        ("known", LEARNED, "the status did not become `unknown`"),
        ("known unknown", LEARNED, "the status did not become `known`"),
        ("unknown known unsure", LEARNED, "the status did not stay `known`"),
        ("unknown known", [], "the receptionist did not say 'I will remember you, Grace.'"),
    ],
)
def test_an_act_is_over_only_when_all_of_it_has_happened(statuses, said, missing):
    assert ACTS[2].missing([UserId(0.0, status) for status in statuses.split()], said) == missing


def test_greeting_someone_who_has_gone_is_a_fault():
    hello = "Robot: Hello, Eileen Collins!"
    assert [act.misgreets(hello) for act in ACTS[:3]] == [False, True, True]


def test_a_wrong_name_is_a_fault():
    assert ACTS[2].misnames(UserId(0.0, "known", "p1", "Eileen", "Collins"))
    assert not ACTS[2].misnames(UserId(0.0, "known", "p2", "Grace", "Hopper"))
