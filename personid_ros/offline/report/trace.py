"""Notes what a replay publishes, and lays it out as a timeline and tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.offline.report.page import Section, Table
from personid_ros.offline.report.timeline import Lane, Mark, Span, Stroke, Timeline
from personid_ros.topics import Message, Topic
from personid_ros.values import JUMP_BACK, DialogueEvent, Frame, NBest, People, UserId, Utterance

LAYERS: tuple[Topic[Any], ...] = (
    topics.FACE_SINGLE,
    topics.FACE_SEQUENCE,
    topics.VOICE_SINGLE,
    topics.VOICE_TURN,
    topics.VOICE_SEQUENCE,
    topics.MULTIMODAL,
)
TRACED = (*LAYERS, topics.USER, topics.PEOPLE, topics.UTTERANCES)

_BREAK = 10.0  # seconds without a list after which a line is broken
_ABSENT = 1.5  # seconds; `people` comes at least once a second
_THUMBNAIL = 64  # pixels


@dataclass
class _Answer:
    """A stretch with one answer on `user`, and the last message of it."""

    start: float
    end: float
    user: UserId
    face: bytes | str = ""


@dataclass
class Trace:
    """Pass a replay's inputs through `inputs`, and what it publishes through `outputs`.

    Times are seconds from the first input, and run on where the bag's time jumps back. Pixels
    are kept only if `faces` is set.
    """

    faces: bool = False
    _origin: float | None = None
    _now: float = 0.0
    _frame: Frame | None = None
    _names: dict[str, str] = field(default_factory=dict)
    _strokes: dict[str, list[Stroke]] = field(default_factory=lambda: defaultdict(list))
    _open: dict[tuple[str, str], Stroke] = field(default_factory=dict)
    _answers: list[_Answer] = field(default_factory=list)
    _present: dict[str, list[Span]] = field(default_factory=dict)
    _utterances: dict[str, tuple[float, Utterance]] = field(default_factory=dict)
    _robot: list[tuple[float, bool]] = field(default_factory=list)
    _events: list[tuple[float, DialogueEvent]] = field(default_factory=list)

    def inputs(self, inputs: Iterable[tuple[float, Message]]) -> Iterator[tuple[float, Message]]:
        """Yield `inputs` unchanged, and note their times, dialogue and latest frame."""
        for now, message in inputs:
            if self._origin is None:
                self._origin = now
            elif now < self._now - JUMP_BACK:
                self._origin += now - self._now
            self._now = now
            self.note(message)
            yield now, message

    def outputs(self, published: Iterable[Message]) -> Iterator[Message]:
        """Yield `published` unchanged, and note each."""
        for message in published:
            self.note(message)
            yield message

    def note(self, message: Message) -> None:
        """Note one published value."""
        topic, value = message
        if self._origin is None:
            self._origin = value.stamp
        time = self._time(value.stamp)
        if topic in LAYERS:
            self._note_list(topic.name, time, value)
        elif topic is topics.USER:
            self._note_user(time, value)
        elif topic is topics.PEOPLE:
            self._note_people(time, value)
        elif topic is topics.UTTERANCES:
            self._utterances[value.id] = time, value
        elif topic is topics.DIALOGUE:
            self._events.append((time, value))
        elif topic is topics.ROBOT_SPEAKING:
            self._robot.append((time, value.speaking))
        elif topic is topics.IMAGE and self.faces:
            self._frame = value

    def sections(self) -> list[Section]:
        """Return the timeline, the answers, and the utterances and dialogue if there were any."""
        header = ["From (s)", "To (s)", "Status", "Name", "Probability", "Stranger"]
        header += ["Face", "Voice", "Names", *["Picture"] * self.faces]
        rows = [self._row(answer) for answer in self._answers if answer.user.status != "nobody"]
        note = (
            "One row for each stretch with the same answer, with the figures at its end. Face, "
            "voice and names are each source's evidence for the likeliest enrolled person: the "
            "natural log of how much better it fits them than a stranger."
        )
        sections: list[Section] = [self._timeline(), Table("Answers", header, rows, note)]
        if self._utterances:
            header = ["From (s)", "To (s)", "Speaker", "Track", "Certainty", "Text"]
            spoken = [
                [
                    f"{span.start:.2f}",
                    f"{span.end:.2f}",
                    span.label,
                    _place(one.speaker),
                    f"{one.certainty:.1%}",
                    one.text,
                ]
                for span, one in self._spoken()
            ]
            sections.append(Table("Utterances", header, spoken))
        if self._events:
            events = [
                [f"{time:.2f}", event.kind, _said(event), f"{event.confidence:.2f}"]
                for time, event in self._events
            ]
            sections.append(Table("Dialogue", ["Time (s)", "Kind", "Name", "Confidence"], events))
        return sections

    def _time(self, stamp: float) -> float:
        return max(0.0, round(stamp - (self._origin or 0.0), 3))

    def _note_list(self, lane: str, time: float, nbest: NBest) -> None:
        if nbest.hypotheses:
            self._extend(lane, nbest.track, nbest.hypotheses[0].person_id, time, nbest.confidence)

    def _note_user(self, time: float, user: UserId) -> None:
        for one in user.hypotheses:
            self._names[one.person_id] = one.name
        track = user.presence.track
        if user.hypotheses and user.status != "nobody":
            self._extend("user", track, user.hypotheses[0].person_id, time, user.probability)
        if user.status != "nobody":
            self._extend("stranger", track, "", time, user.unknown_probability)
        last = self._answers[-1] if self._answers else None
        if last:
            last.end = max(last.end, time)
        if last and (_identity(last.user) == _identity(user) or last.start == time):
            last.user = user  # an answer that lasted no time was only a step towards this one
        else:
            self._answers.append(last := _Answer(time, time, user))
        if self._frame and user.presence.visible and not last.face:
            last.face = _thumbnail(self._frame, user)

    def _note_people(self, time: float, people: People) -> None:
        for person in people.people:
            self._names.update((one.person_id, one.name) for one in person.hypotheses[:1])
            spans, now = (
                self._present.setdefault(person.presence.track, []),
                _span(time, time, person),
            )
            if spans and time - spans[-1].end < _ABSENT:
                last = spans.pop()
                if (last.label, last.colour) == (now.label, now.colour):
                    now = now._replace(start=last.start)
                elif last.start < time:
                    spans.append(last._replace(end=time))
            spans.append(now)

    def _spoken(self) -> list[tuple[Span, Utterance]]:
        return [
            (_span(max(end - (one.stamp - one.start), 0.0), end, one.speaker), one)
            for end, one in self._utterances.values()
        ]

    def _presence_lanes(self) -> list[Lane]:
        """Everyone's stay, in as few lanes as hold them."""
        lanes: list[list[Span]] = []
        for spans in self._present.values():
            free = next((lane for lane in lanes if lane[-1].end <= spans[0].start), None)
            if free is None:
                lanes.append(free := [])
            free += spans
        return [Lane("present", spans=lane) for lane in lanes]

    def _extend(self, lane: str, track: str, person: str, time: float, value: float) -> None:
        stroke = self._open.get((lane, track))
        if stroke is None or stroke.person != person or abs(time - stroke.points[-1][0]) > _BREAK:
            stroke = self._open[lane, track] = Stroke(person, [])
            self._strokes[lane].append(stroke)
        points, value = stroke.points, round(value, 2)
        if len(points) > 1 and points[-2][1] == points[-1][1] == value:
            points.pop()
        points.append((time, value))

    def _timeline(self) -> Timeline:
        end = max([self._time(self._now), *(answer.end for answer in self._answers[-1:])])
        answers = [
            _span(one.start, one.end, one.user)
            for one in self._answers
            if one.user.status != "nobody"
        ]
        turns = [span for span, _ in self._spoken()]
        turns += [
            Span(start, stop, "robot", "unsure")
            for (start, speaking), (stop, _) in zip(
                self._robot, [*self._robot[1:], (end, False)], strict=False
            )
            if speaking
        ]
        marks = [Mark(time, f"{event.kind} {_said(event)}".strip()) for time, event in self._events]
        lanes = [
            Lane("answer", spans=answers),
            *self._presence_lanes(),
            Lane("utterances", spans=turns),
            Lane("user", strokes=self._strokes["stranger"] + self._strokes["user"]),
            *(Lane(topic.name, strokes=self._strokes[topic.name]) for topic in reversed(LAYERS)),
            Lane("dialogue", marks=marks),
        ]
        known = {s.colour: None for lane in lanes for s in lane.spans if s.colour in self._names}
        used = [lane for lane in lanes if lane.spans or lane.strokes or lane.marks]
        return Timeline(end, used or lanes[:1], list(known), self._names)

    def _row(self, answer: _Answer) -> list[object]:
        user = answer.user
        evidence = user.face_evidence, user.voice_evidence, user.name_evidence
        return [
            f"{answer.start:.2f}",
            f"{answer.end:.2f}",
            user.status,
            user.name,
            f"{user.probability:.1%}",
            f"{user.unknown_probability:.1%}",
            *(f"{value:+.1f}" for value in evidence),
            *[answer.face] * self.faces,
        ]


def _identity(user: UserId) -> tuple[str, str, str]:
    return user.status, user.person_id, user.presence.track


def _span(start: float, end: float, user: UserId) -> Span:
    label = user.name or ("stranger" if user.status == "unknown" else user.status)
    return Span(start, end, label, user.person_id or user.status)


def _place(user: UserId) -> str:
    return user.presence.face_track or f"{user.presence.track} off camera".strip()


def _said(event: DialogueEvent) -> str:
    return event.name or event.text or event.person_id or event.track


def _thumbnail(frame: Frame, user: UserId) -> bytes | str:
    import cv2

    try:
        pixels = frame.decode()
    except InputError:
        return ""
    box, (height, width) = user.presence.box, pixels.shape[:2]
    side = max(1, round(1.2 * max(box.width * width, box.height * height)))
    centre = (box.x + box.width / 2) * width, (box.y + box.height / 2) * height
    crop = cv2.getRectSubPix(pixels, (side, side), centre)
    small = cv2.resize(crop, (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small)[1].tobytes()
