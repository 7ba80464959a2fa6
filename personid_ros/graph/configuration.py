"""Reads a ROS 2 parameter file into each node's options, in the same way live and offline.

Most of this finds the sections that are ours, and the line of a mistake. pydantic would replace
only `_convert`, and cost each process 0.3 s and 14 MB.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import yaml

from personid_ros.core.parameter import Options, parse_numbers
from personid_ros.errors import InputError
from personid_ros.graph.nodes import NODES
from personid_ros.media.files import reading

_O = TypeVar("_O", bound=Options)
_MAX_BYTES = 256 * 2**10
_SECTION = "ros__parameters"
_ROS_OWN = ("use_sim_time", "qos_overrides", "start_type_description_service")
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number"}
_EXPECTED[tuple] = "a list of numbers"


class _Setting(NamedTuple):
    section: tuple[str, ...]  # the parts of the node's full name, which may hold wildcards
    key: str
    value: yaml.Node
    line: int


def load_options(
    params_file: Path | str | None = None,
    overrides: Mapping[str, object] | None = None,
    *,
    namespace: str | None = None,
) -> dict[str, Options]:
    """Return the options of each node, by its name.

    An override goes to each node that declares it. It beats the file, where a node's own section
    beats a wildcard's. Overrides that are None are left out, and text is converted. Given the
    graph's `namespace`, the sections of other robots are passed over.
    """
    options = {name: spec.options() for name, spec in NODES.items()}
    if params_file:
        with reading(params_file):
            for setting in _ours(_read(Path(params_file)), namespace):
                with _at(setting.line):
                    _apply(options, setting)
    for key, value in (overrides or {}).items():
        if value is not None:
            _assign(options, list(options), key, str(value))
    return options


def parse_options(kind: type[_O], given: Mapping[str, str]) -> _O:
    """Return options of one `kind` from text, such as that of a command line."""
    options: dict[str, Options] = {"": kind()}
    for key, text in given.items():
        _assign(options, [""], key, text)
    return cast("_O", options[""])


def sets_sim_time(params_file: Path, nodes: Iterable[str]) -> bool:
    """Whether a file that loads turns `use_sim_time` on for any of `nodes`, which share a clock."""
    return any(
        _TRUTH.get(str(setting.value.value).lower())
        for name in nodes
        for setting in _read(params_file)
        if setting.key == "use_sim_time" and fnmatchcase(name, setting.section[-1])
    )


def unknown_name(what: str, name: str, known: Iterable[str]) -> InputError:
    """Return the error for a misspelt name, which gives the nearest right one."""
    nearest = get_close_matches(name.lower(), sorted(known), n=1, cutoff=0)
    hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"unknown {what} {name!r}{hint}")


@contextmanager
def _at(line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"line {line}: {error}") from error


def _read(path: Path) -> list[_Setting]:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"it is over the limit of {_MAX_BYTES >> 10} kB for a parameter file")
    data = path.read_bytes()
    try:
        for event in yaml.parse(data, yaml.SafeLoader):
            if isinstance(event, yaml.AliasEvent):
                raise InputError(f"line {_line_of(event)}: ROS 2 does not take YAML aliases")
        # Composing leaves every value as text, so the declared type decides what `no` or 1e-3 is.
        documents = list(yaml.compose_all(data, yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = "use spaces, not tabs" if "'\\t'" in str(error.problem) else error.problem
        raise InputError(f"line {line}: not valid YAML: {problem}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError("not YAML text in UTF-8") from error
    return [setting for document in documents for setting in _settings(document, ())]


def _line_of(item: Any) -> int:
    return int(item.start_mark.line) + 1


def _entries(mapping: yaml.Node) -> Iterator[tuple[str, yaml.Node, int]]:
    if isinstance(mapping, yaml.ScalarNode) and not mapping.value:
        return
    if not isinstance(mapping, yaml.MappingNode):
        raise InputError(f"line {_line_of(mapping)}: expected `name: value`")
    for key, value in mapping.value:
        if str(key.value).startswith("\xa0"):  # as pasted from a web page
            raise InputError(f"line {_line_of(key)}: indent with plain spaces, not no-break ones")
        yield str(key.value).strip(), value, _line_of(key)


def _settings(mapping: yaml.Node, section: tuple[str, ...]) -> Iterator[_Setting]:
    for name, value, line in _entries(mapping):
        if name == _SECTION:
            yield from (_Setting(section or ("**",), *entry) for entry in _entries(value))
        elif get_close_matches(name.lower(), [_SECTION], cutoff=0.8):
            raise InputError(f"line {line}: {unknown_name('key', name, [_SECTION])}")
        elif isinstance(value, yaml.MappingNode):
            yield from _settings(value, (*section, *filter(None, name.split("/"))))
        elif value.value or name.strip("/").rpartition("/")[2] not in {*NODES, "**"}:
            yield _Setting(section or ("**",), name, value, line)


def _ours(settings: list[_Setting], namespace: str | None) -> list[_Setting]:
    """Return the settings for this graph, the most specific last."""
    known = {field.name for spec in NODES.values() for field in fields(spec.options)}
    settings = [setting for setting in settings if not setting.key.startswith(_ROS_OWN)]
    foreign = {setting.section for setting in settings if setting.key not in known}
    ours: dict[tuple[str, str], _Setting] = {}
    for setting in settings:
        *parents, node = setting.section
        if "personid" in setting.section:
            robot = "/".join(setting.section[: setting.section.index("personid")])
            if namespace is not None and not fnmatchcase(namespace.strip("/"), robot or "*"):
                continue
        # A robot's one parameter file also holds its other nodes, such as /camera/camera.
        elif setting.section in foreign and (
            any("*" not in parent for parent in parents) or not _resembles_a_node(node)
        ):
            continue
        first = ours.setdefault((node, setting.key), setting)
        if _text(first.value) != _text(setting.value):
            raise InputError(f"line {setting.line}: {setting.key} is also set in line {first.line}")
    return sorted(ours.values(), key=lambda setting: "*" not in setting.section[-1])


def _resembles_a_node(name: str) -> bool:
    return "*" in name or bool(get_close_matches(name.lower(), list(NODES), cutoff=0.8))


def _apply(options: dict[str, Options], setting: _Setting) -> None:
    node = setting.section[-1]
    names = [name for name in options if node == "personid" or fnmatchcase(name, node)]
    if not names:
        raise unknown_name("node", node, options)
    if not isinstance(setting.value, yaml.ScalarNode):
        owner = options[_declaring(options, names, setting.key)[0]]
        if not isinstance(getattr(owner, setting.key), tuple):
            raise InputError(f"{setting.key} takes a single value")
    _assign(options, names, setting.key, _text(setting.value))


def _text(value: yaml.Node) -> str:
    if isinstance(value, yaml.SequenceNode):
        return f"[{', '.join(_text(item) or 'null' for item in value.value)}]"
    if isinstance(value, yaml.MappingNode):
        return "{...}"
    return "" if value.tag.endswith(":null") else str(value.value)


def _declaring(options: Mapping[str, Options], names: list[str], key: str) -> list[str]:
    keys = {name: [field.name for field in fields(options[name])] for name in options}
    if declaring := [name for name in names if key in keys[name]]:
        return declaring
    if owners := [name for name in options if key in keys[name]]:
        raise InputError(f"{key} is a parameter of {', '.join(owners)}, not of {names[0]}")
    raise unknown_name("parameter", key, {known for name in names for known in keys[name]})


def _assign(options: dict[str, Options], names: list[str], key: str, text: str) -> None:
    for name in _declaring(options, names, key):
        value = _convert(key, text.strip(), type(getattr(type(options[name]), key)))
        options[name] = replace(options[name], **{key: value})


def _convert(key: str, text: str, kind: type) -> Any:
    try:
        if kind is bool:
            return _TRUTH[text.lower()]
        if kind is int and float(text).is_integer():
            return int(float(text))
        return parse_numbers(text) if kind is tuple else kind(text)
    except (KeyError, ValueError) as error:
        raise InputError(f"{key} must be {_EXPECTED[kind]}, not {text!r}") from error
