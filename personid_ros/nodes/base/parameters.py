"""Declares an `Options` class as a node's ROS parameters."""

from collections.abc import Mapping
from dataclasses import Field, fields
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import InvalidParameterTypeException, InvalidParameterValueException

from personid_ros.core.parameter import Numbers, Options, is_nan, parse_numbers
from personid_ros.errors import InputError

_KINDS = {bool: "true or false", int: "a whole number", float: "a number like 1.0", str: "text"}


def declare(node: Any, kind: type[Options]) -> None:
    """Declare each field with its description and range. A bad override raises `InputError`."""
    for field in fields(kind):
        try:
            default = list(field.default) if isinstance(field.default, tuple) else field.default
            node.declare_parameter(field.name, default, _descriptor(field))
        except InvalidParameterTypeException as error:  # noqa: PERF203
            raise InputError(f"{field.name} must be {_KINDS[type(field.default)]}") from error
        except InvalidParameterValueException as error:
            low, high = field.metadata["within"]
            raise InputError(f"{field.name} must be from {low} to {high}") from error


def read(node: Any, kind: type[Options], changes: Mapping[str, object] | None = None) -> Options:
    """Return the node's options as they are, or as they would be after `changes`."""
    values = {field.name: node.get_parameter(field.name).value for field in fields(kind)}
    values |= changes or {}
    worded = {field.name: str(values[field.name]) for field in fields(kind) if _mixed(field)}
    listed = {
        field.name: _numbers(field.name, values[field.name])
        for field in fields(kind)
        if isinstance(field.default, tuple)
    }
    return kind(**values | worded | listed)


def _numbers(name: str, value: Any) -> Numbers:
    try:
        return parse_numbers(value) if isinstance(value, str) else tuple(map(float, value or ()))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a list of numbers") from error


def _mixed(field: Field[Any]) -> bool:
    """Whether some of its choices are numbers, which ROS does not read as text."""
    return any(choice.isdecimal() for choice in field.metadata["choices"])


def _descriptor(field: Field[Any]) -> Any:
    descriptor = ParameterDescriptor(description=field.metadata["description"])
    # An empty list has no type, and a full one may be of whole numbers.
    descriptor.dynamic_typing = _mixed(field) or isinstance(field.default, tuple)
    if choices := field.metadata["choices"]:
        descriptor.additional_constraints = f"One of: {', '.join(choices)}"
    if within := field.metadata["within"]:
        low, high = map(type(field.default), within)
        if is_nan(field.default):  # which ROS finds outside any range
            descriptor.additional_constraints = f"From {low} to {high}, or nan"
        elif isinstance(field.default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        else:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    return descriptor
