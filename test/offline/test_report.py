import stat
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros import topics
from personid_ros.offline.report import Chart, Table, write_report
from personid_ros.offline.report.chart import HEIGHT, WIDTH, axis_over
from personid_ros.offline.report.trace import Trace
from personid_ros.values import (
    Box,
    Candidate,
    DialogueEvent,
    Frame,
    Hypothesis,
    NBest,
    People,
    Presence,
    UserId,
    Utterance,
)

AWKWARD = '<b>O\'Neil</b> & "{{ 1 }}" 李'
PRESENCE = Presence("f1", "f1", box=Box(0.2, 0.2, 0.4, 0.5), visible=True)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.texts = [], [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.addresses += [value for name, value in attrs if name in {"src", "href"}]

    def handle_data(self, data):
        self.texts.append(data)


def traced(stamps, **keywords):
    trace, pixels = Trace(**keywords), np.full((48, 64, 3), 99, np.uint8)
    inputs = [(stamp, topics.IMAGE(Frame(stamp, lambda: pixels))) for stamp in stamps]
    inputs.append((stamps[-1], topics.DIALOGUE(DialogueEvent(stamps[-1], "spoken", AWKWARD))))
    for now, _ in trace.inputs(inputs):
        ranked = (Candidate("p1", AWKWARD, "", 0.995),)
        known = UserId(now, "known", "p1", AWKWARD, "", 0.995, 0.005, ranked, presence=PRESENCE)
        trace.note(topics.FACE_SINGLE(NBest(now, "f1", (Hypothesis("p1", 0.7),), 0.9)))
        trace.note(topics.UTTERANCES(Utterance(now, now - 0.5, "u1", known, 0.99, AWKWARD)))
        trace.note(topics.PEOPLE(People(now, (known,))))
        trace.note(topics.USER(known))
    return trace.sections()


@pytest.mark.parametrize("faces", [False, True])
def test_names_stay_text_and_faces_come_only_when_asked(tmp_path, faces):
    sections = [
        *traced([100.0, 100.5, 101.0], faces=faces),
        Table(AWKWARD, [AWKWARD], [[AWKWARD]], AWKWARD),
        Chart(AWKWARD, AWKWARD, AWKWARD, {AWKWARD: ([0, 1], [0, 1])}),
    ]
    write_report(path := tmp_path / "report.html", AWKWARD, sections)
    page = Page(path)
    assert not {"b", "script", "link"} & set(page.tags)
    assert page.texts.count(AWKWARD) >= 12
    assert [address[:15] for address in page.addresses] == ["data:image/jpeg"] * faces
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_control_characters_are_spelled_out(tmp_path):
    name, trace = "A\x00\x1b[2J\x9b\u202eda", Trace()
    list(trace.inputs([(1.0, topics.DIALOGUE(DialogueEvent(1.0, "spoken", name)))]))
    write_report(path := tmp_path / "report.html", name, trace.sections())
    assert path.read_text("utf-8").replace("\n", "").isprintable()
    assert r"A\x00\x1b[2J\x9b\u202eda" in Page(path).texts


def test_the_timeline_has_a_lane_for_each_source_and_runs_on_when_time_jumps_back():
    timeline, answers, utterances, dialogue = traced([100.0, 101.0, 102.0, 100.0, 101.0])
    names = [lane.name for lane in timeline.lanes]
    assert names == ["answer", "present", "utterances", "user", "face/single", "dialogue"]
    assert utterances.rows == [["2.50", "3.00", AWKWARD, "f1", "99.0%", AWKWARD]]
    assert timeline.seconds == 3.0
    assert [row[:5] for row in answers.rows] == [["0.00", "3.00", "known", AWKWARD, "99.5%"]]
    assert [row[:3] for row in dialogue.rows] == [["3.00", "spoken", AWKWARD]]


def test_a_replay_in_which_nothing_happens_has_a_page(tmp_path):
    write_report(path := tmp_path / "report.html", "Nothing", Trace().sections())
    assert "Answers" in Page(path).texts


def test_a_chart_places_its_points_and_leaves_out_undefined_ones():
    line = np.array([0, 0.5, 0.7, 1]), np.array([0, 0.25, np.nan, 1])
    *_, lines = Chart("", "", "", {"a": line, "empty": ([], [])}, diagonal=True).layout()
    assert lines == {"a": [(0, HEIGHT), (WIDTH / 2, 0.75 * HEIGHT), (WIDTH, 0)], "empty": []}


@given(st.lists(st.integers(-(10**7), 10**7).map(lambda number: number / 1000), max_size=4))
def test_an_axis_holds_its_values_with_a_few_ticks(values):
    axis = axis_over(values)
    assert all(-1e-5 <= axis.share(value) <= 1 + 1e-5 for value in values)
    assert 2 <= len(axis.ticks) <= 9
