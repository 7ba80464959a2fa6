"""The screen of `personid watch`. It is fed values, and needs no ROS."""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from personid_ros import topics
from personid_ros.cli.answers import in_words, utterance_in_words
from personid_ros.cli.output import printable
from personid_ros.graph.nodes import CORE
from personid_ros.topics import Message, Topic
from personid_ros.values import NBest, Person, Presence, UserId, Utterance

_GRID = (
    (topics.FACE_SINGLE, topics.FACE_SEQUENCE, topics.MULTIMODAL),
    (topics.VOICE_SINGLE, topics.VOICE_TURN, topics.VOICE_SEQUENCE),
)
_STYLES = {"known": "green", "unknown": "blue", "unsure": "yellow", "nobody": "default"}
_STALE = 3.0  # seconds; `user` is published at least once a second
_FIXED_LINES = 17  # the screen's height without the rows of its lists
_UTTERANCES = 2  # how many are shown


class Status(Protocol):
    """What a node says about itself."""

    @property
    def ok(self) -> bool:
        """Whether it has no fault."""

    @property
    def message(self) -> str:
        """Its faults."""

    @property
    def values(self) -> Mapping[str, str]:
        """Its rates and other facts."""


class Dashboard:
    """Keeps the latest of each topic, and draws the lists that are about the user."""

    def __init__(self) -> None:
        """Start with nothing heard."""
        self._user: UserId | None = None
        self._heard_at = 0.0
        self._present: tuple[UserId, ...] = ()
        self._lists: dict[tuple[Topic[Any], str], tuple[float, NBest]] = {}
        self._dialogue: deque[str] = deque(maxlen=4)
        self._utterances: dict[str, Utterance] = {}

    def take(self, messages: Iterable[Message], now: float) -> None:
        """Note values that arrived at `now`."""
        for topic, value in messages:
            if topic is topics.USER:
                self._user, self._heard_at = value, now
            elif topic is topics.PEOPLE:
                self._present = value.people
            elif topic is topics.DIALOGUE:
                self._dialogue.append(f"{value.kind} {value.name or value.text}".strip())
            elif topic is topics.UTTERANCES:
                latest = sorted(
                    (self._utterances | {value.id: value}).values(), key=lambda u: u.stamp
                )
                self._utterances = {one.id: one for one in latest[-_UTTERANCES:]}
            elif topic is topics.RESET and not value.tracks:
                self._dialogue.clear()
                self._utterances.clear()
            elif isinstance(value, NBest):
                self._lists[topic, value.track] = now, value
        if now - self._heard_at > _STALE:
            self._user, self._present = None, ()
        tracks = {track for one in self._present for track in _tracks(one.presence)}
        self._lists = {
            (topic, track): (at, nbest)
            for (topic, track), (at, nbest) in self._lists.items()
            if track in tracks or now - at < _STALE
        }

    def render(
        self, nodes: Mapping[str, Status], people: Mapping[str, Person], height: int = 24
    ) -> RenderableType:
        """Draw the screen. A taller one shows more of each list."""
        if self._user is None and not nodes:
            return Text("Waiting for the graph. Start it with `personid bringup`; Ctrl-C quits.")
        depth = min(max((height - _FIXED_LINES) // 3, 1), 10)
        layers = Table.grid(expand=True)
        for _ in _GRID[0]:
            layers.add_column(ratio=1)
        for row in _GRID:
            layers.add_row(*(self._layer(topic, people, depth) for topic in row))
        return Group(self._answer(depth), layers, *self._footer(nodes, len(people)))

    def _answer(self, depth: int) -> Panel:
        user = self._user
        if user is None:
            return Panel(
                _line("no answer is being published", "red"), title="user", title_align="left"
            )
        style = _STYLES.get(user.status, "default")
        evidence = (
            f"face {user.face_evidence:+.1f}  voice {user.voice_evidence:+.1f}  "
            f"names {user.name_evidence:+.1f}"
        )
        facts = [_line(in_words(user), f"bold {style}")]
        ranked = []
        if user.status != "nobody":
            facts += [_line(f"next: {user.next_action}"), _line(evidence, "dim")]
            ranked = [(h.name, h.probability) for h in user.hypotheses]
            ranked = sorted(
                [*ranked, ("a stranger", user.unknown_probability)], key=lambda r: -r[1]
            )
        rows = [(name, f"{'█' * round(8 * share):<8} {share:6.1%}") for name, share in ranked]
        both = Table.grid(expand=True, padding=(0, 2))
        both.add_column(ratio=1)
        both.add_column(ratio=1)
        both.add_row(Group(*facts), _ranking(rows, max(depth, 3)))
        return Panel(both, title="user", title_align="left", border_style=style)

    def _layer(self, topic: Topic[Any], people: Mapping[str, Person], depth: int) -> Panel:
        tracks = _tracks(self._user.presence) if self._user else ()
        found = [self._lists[topic, track][1] for track in tracks if (topic, track) in self._lists]
        rows = [
            (people[h.person_id].name if h.person_id in people else h.person_id, f"{h.score:.2f}")
            for nbest in found[:1]
            for h in nbest.hypotheses
        ]
        return Panel(
            _ranking(rows, depth),
            title=topic.name,
            title_align="left",
            subtitle=f"confidence {found[0].confidence:.0%}" if found else None,
            subtitle_align="right",
            border_style="default" if found else "dim",
        )

    def _footer(self, nodes: Mapping[str, Status], enrolled: int) -> list[Text]:
        present = [
            f"{one.presence.track}: {in_words(one)}"
            + " speaking" * one.presence.speaking
            + " off camera" * (not one.presence.face_track)
            for one in self._present
        ]
        spoke = [*map(utterance_in_words, reversed(self._utterances.values())), "", ""]
        facts = {
            "enrolled": str(enrolled),
            "present": "; ".join(present) or "nobody",
            "spoke last": spoke[0] or "nobody",
            "before": spoke[1] or "nobody",
            "dialogue": "; ".join(reversed(self._dialogue)) or "none",
            "camera": _sensor(nodes.get("face_id"), topics.IMAGE.name),
            "microphone": _sensor(nodes.get("voice_id"), topics.AUDIO.name),
        }
        lines = [_line(f" {label:<11}{text}") for label, text in facts.items()]
        if absent := [name for name in CORE if name not in nodes]:
            lines.append(Text(f" not running: {', '.join(absent)}", "red"))
        faults = [f" {name}: {node.message}" for name, node in nodes.items() if not node.ok]
        return lines + [Text(printable(fault), "yellow") for fault in faults]


def _tracks(presence: Presence) -> tuple[str, ...]:
    return presence.track, presence.face_track, presence.voice_track


def _line(text: str, style: str = "") -> Text:
    # As `Text`, a name is never read as markup.
    return Text(printable(text), style, no_wrap=True, overflow="ellipsis")


def _ranking(rows: list[tuple[str, str]], depth: int) -> Table:
    table = Table.grid(expand=True, padding=(0, 1))
    table.add_column(ratio=1, no_wrap=True)
    table.add_column(justify="right", no_wrap=True)
    for index, (name, figure) in enumerate([*rows, *[("", "")] * depth][:depth]):
        table.add_row(_line(name), _line(figure), style="dim" if index else "")
    return table


def _sensor(node: Status | None, topic: str) -> str:
    if node is None:
        return "no report"
    values = node.values
    parts = [
        f"{values.get(f'{topic} rate (Hz)', '0')} Hz",
        f"{values.get(f'{topic} lost', 0)} lost",
    ]
    if latency := values.get("mean latency (ms)"):
        parts.append(f"{latency} ms")
    return ", ".join(filter(None, [*parts, values.get("backend"), values.get(f"{topic} topic")]))
