"""Writes docs/reference.md from the declared arguments, nodes, topics and messages.

Example:
  .venv/bin/python scripts/reference.py
"""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from personid_ros import topics
from personid_ros.core.parameter import Options
from personid_ros.graph.launch import LaunchArguments
from personid_ros.graph.nodes import NODES
from personid_ros.nodes.transport.endpoints import ENROLL, SERVICES, type_of

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "reference.md"
_FIRST = ("UserId", "DialogueEvent", "Audio")


def reference() -> str:
    """Return the page."""
    return "\n\n".join(_blocks()) + "\n"


def _blocks() -> Iterator[str]:
    yield "# Reference"
    yield (
        "`scripts/reference.py` generates this page from the declarations in the code. "
        "The [glossary](glossary.md) explains the terms."
    )
    yield "## Launch arguments"
    yield (
        "`ros2 launch personid bringup.launch.py` and `personid bringup` take these as "
        "`NAME:=VALUE`. An argument takes precedence over the parameter file."
    )
    yield _options("Argument", LaunchArguments)
    yield "## Topics"
    yield (
        "Names are under `/personid`. The nodes publish reliably, and subscribe reliably to all "
        "but `image` and `audio`, where they match the publisher. A latched topic is transient "
        "local, with depth 1. Every node also publishes `/diagnostics`."
    )
    every = [each for each in vars(topics).values() if isinstance(each, topics.Topic)]
    yield _table(("Topic", "Type", "From", "To", "Meaning"), map(_topic, every))
    yield "## Services and the action"
    yield "The `people` node offers these under `/personid`."
    offered = {ENROLL: "Enroll"} | {name: kind.__name__ for name, kind in SERVICES.items()}
    rows = ((f"`{name}`", _link(kind), _definition(kind)[0]) for name, kind in offered.items())
    yield _table(("Name", "Type", "Does"), rows)
    yield "## Nodes and their parameters"
    for spec in NODES.values():
        yield from (f"### `{spec.name}`", spec.description)
        yield _options("Parameter", spec.options) if fields(spec.options) else "No parameters."
    yield "## Interfaces"
    others = sorted({path.stem for path in ROOT.glob("msg/*.msg")} - set(_FIRST))
    for name in (*_FIRST, *offered.values(), *others):
        about, body = _definition(name)
        yield from (f"### {name}", about, f"```\n{body}\n```")


def _options(heading: str, kind: type[Options]) -> str:
    def row(field: Any) -> tuple[str, ...]:
        within, default = field.metadata["within"], field.default
        choices = _names(field.metadata["choices"])
        shown = str(default).lower() if isinstance(default, bool) else str(default)
        shown = "" if default == () else shown
        allowed = f"{within[0]:g} to {within[1]:g}" if within else choices
        about = field.metadata["description"]
        return f"`{field.name}`", f"`{shown}`" if shown else "empty", allowed, about

    return _table((heading, "Default", "Range", "Meaning"), map(row, fields(kind)))


def _topic(topic: topics.Topic[Any]) -> tuple[str, ...]:
    kind = type_of(topic)
    package = kind.__module__.partition(".")[0]
    writers = _names(spec.name for spec in NODES.values() if topic in spec.outputs)
    return (
        f"`{topic.name}`",
        _link(kind.__name__) if package == "personid" else f"`{package}/{kind.__name__}`",
        f"the robot, {writers}" if topic is topics.DIALOGUE else writers or "the robot",
        _names(spec.name for spec in NODES.values() if topic in spec.inputs),
        topic.description + (" Latched." if topic.latched else ""),
    )


def _definition(name: str) -> tuple[str, str]:
    """Split an interface file into its opening comment and the rest."""
    (path,) = (
        found for kind in ("msg", "srv", "action") for found in ROOT.glob(f"{kind}/{name}.*")
    )
    comment, _, body = path.read_text("utf-8").partition("\n\n")
    return " ".join(line.removeprefix("# ") for line in comment.splitlines()), body.strip()


def _link(name: str) -> str:
    return f"[{name}](#{name.lower()})"


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
