import io
from types import SimpleNamespace

from rich.console import Console

from personid_ros import topics
from personid_ros.cli.dashboard import Dashboard
from personid_ros.graph.nodes import CORE
from personid_ros.values import Candidate, Hypothesis, NBest, People, Person, Presence, UserId

NAME = "[red]Zoë\x1b[2J"
PEOPLE = {"p1": Person("p1", NAME), "p2": Person("p2", "Bystander")}
PRESENCE = Presence("f1", "f1", "v1", visible=True, speaking=True)
RANKED = (Candidate("p1", NAME, "", 0.995),)
USER = UserId(5, "known", "p1", NAME, "", 0.995, 0.005, RANKED, "greet", 7.5, presence=PRESENCE)
MESSAGES = [
    topics.FACE_SINGLE(NBest(5, "f1", (Hypothesis("p1", 0.71),), 0.93)),
    topics.FACE_SINGLE(NBest(5, "f2", (Hypothesis("p2", 0.66),), 0.88)),
    topics.VOICE_TURN(NBest(5, "v1", (Hypothesis("p1", 0.55),), 0.81)),
    topics.PEOPLE(People(5, (USER,))),
    topics.USER(USER),
]
HEALTHY = SimpleNamespace(ok=True, message="OK", values={"image rate (Hz)": "29.9"})


def screen(dashboard, nodes):
    console = Console(file=io.StringIO(), width=80)
    console.print(dashboard.render(nodes, PEOPLE, 24))
    return console.file.getvalue()


def test_one_small_screen_has_the_users_lists_evidence_and_rates():
    dashboard = Dashboard()
    dashboard.take(MESSAGES, 100.0)
    text = screen(dashboard, dict.fromkeys(CORE, HEALTHY))
    shown = ("[red]Zoë", "99.5%", "greet", "face +7.5", "0.71", "93%", "0.55", "81%", "29.9 Hz")
    assert [part for part in shown if part not in text] == []
    assert "Bystander" not in text
    assert "\x1b" not in text
    assert len(text.splitlines()) <= 24


def test_an_old_answer_is_not_shown_as_current_and_faults_are():
    dashboard = Dashboard()
    assert "personid bringup" in screen(dashboard, {})
    dashboard.take(MESSAGES, 100.0)
    dashboard.take([], 104.0)
    text = screen(dashboard, {"face_id": SimpleNamespace(ok=False, message="no frames", values={})})
    assert "Zoë" not in text
    assert "face_id: no frames" in text
    assert "not running: voice_id" in text
