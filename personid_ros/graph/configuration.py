"""Reads a ROS 2 parameter file into each node's options, in the same way live and offline."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import yaml

from personid_ros.errors import InputError
from personid_ros.graph.nodes import NODES
from personid_ros.media.files import reading
from personid_ros.parameter import Options

_O = TypeVar("_O", bound=Options)
_MAX_BYTES = 2**20
_MAX_DEPTH = 8
_SECTION = "ros__parameters"
_ROS_OWN = ("use_sim_time", "qos_overrides", "start_type_description_service")
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number"}


class _Setting(NamedTuple):
    node: str  # the last part of the node's name, which may hold wildcards
    key: str
    value: yaml.Node
    line: int


def load_options(
    params_file: Path | str | None = None,
    overrides: Mapping[str, object] | None = None,
) -> dict[str, Options]:
    """Return the options of each node, by its name.

    An override goes to each node that declares it. It beats the file, where a node's own section
    beats a wildcard's. Overrides that are None are left out, and text is converted.
    """
    options = {name: spec.options() for name, spec in NODES.items()}
    if params_file:
        with reading(params_file):
            settings = _read(Path(params_file))
            for setting in sorted(settings, key=lambda setting: "*" not in setting.node):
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
        raise InputError("it is over the limit of 1 MB for a parameter file")
    try:
        # Composing leaves every value as text, so the declared type decides what `no` or 1e-3 is.
        documents = list(yaml.compose_all(path.read_bytes(), yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = "use spaces, not tabs" if "'\\t'" in str(error.problem) else error.problem
        raise InputError(f"line {line}: not valid YAML: {problem}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError("not YAML text in UTF-8") from error
    return [setting for document in documents for setting in _settings(document, ())]


def _entries(section: yaml.Node) -> Iterator[tuple[str, yaml.Node, int]]:
    if isinstance(section, yaml.ScalarNode) and not section.value:
        return
    if not isinstance(section, yaml.MappingNode):
        raise InputError(f"line {section.start_mark.line + 1}: expected `name: value`")
    seen = set()
    for key, value in section.value:
        name, line = str(key.value).strip(), key.start_mark.line + 1
        if name in seen and isinstance(value, yaml.ScalarNode):
            raise InputError(f"line {line}: {name!r} is set twice")
        seen.add(name)
        yield name, value, line


def _settings(section: yaml.Node, path: tuple[str, ...]) -> Iterator[_Setting]:
    if len(path) > _MAX_DEPTH:
        raise InputError(f"line {section.start_mark.line + 1}: nested too deeply")
    node = path[-1].rstrip("/").rpartition("/")[2] if path else "**"
    for name, value, line in _entries(section):
        if name == _SECTION:
            yield from (_Setting(node, *entry) for entry in _entries(value))
        elif get_close_matches(name, [_SECTION], cutoff=0.8):
            raise InputError(f"line {line}: {unknown_name('key', name, [_SECTION])}")
        elif isinstance(value, yaml.MappingNode):
            yield from _settings(value, (*path, name))
        else:
            yield _Setting(node, name, value, line)


def _apply(options: dict[str, Options], setting: _Setting) -> None:
    if setting.key.startswith(_ROS_OWN):
        return
    names = [name for name in options if fnmatchcase(name, setting.node)]
    if not names:
        # A robot's one parameter file also holds the sections of its other nodes.
        if get_close_matches(setting.node.lower(), [*options, "personid"], cutoff=0.8):
            raise unknown_name("node", setting.node, options)
        return
    if not isinstance(setting.value, yaml.ScalarNode):
        _declaring(options, names, setting.key)
        raise InputError(f"{setting.key} takes a single value")
    _assign(options, names, setting.key, setting.value.value)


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
        return kind(text)
    except (KeyError, ValueError) as error:
        raise InputError(f"{key} must be {_EXPECTED[kind]}, not {text!r}") from error
