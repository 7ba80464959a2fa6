"""Turns values into their messages and back.

A dataclass and its message have the same name and fields, except that `stamp` and `frame_id` are
`header`. An array is a `Tensor`, and a mapping is a list of entries with a `key` and a `value`.
"""

import array
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point
from numpy.typing import NDArray
from personid import msg
from std_msgs.msg import Header

from personid_ros import values
from personid_ros.errors import InputError

T = TypeVar("T")


class _Codec(NamedTuple):
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]


def message_type(kind: type) -> Any:
    """Return the message class that mirrors the dataclass `kind`."""
    return Point if kind is values.Point else getattr(msg, kind.__name__)


def to_message(value: Any) -> Any:
    """Return the message for a value."""
    kind: type = type(value)
    return _record(kind).encode(value)


def from_message(message: Any, kind: type[T]) -> T:
    """Return the value of type `kind` in a message."""
    value: T = _record(kind).decode(message)  # type: ignore[arg-type]
    return value


def to_header(stamp: float, frame_id: str = "") -> Any:
    """Return a header stamped at `stamp` seconds. ROS has no time before zero."""
    seconds, fraction = divmod(max(stamp, 0.0), 1.0)
    time = Time(sec=int(seconds), nanosec=min(round(fraction * 1e9), 999_999_999))
    return Header(stamp=time, frame_id=frame_id)


def from_header(header: Any) -> float:
    """Return a header's stamp in seconds."""
    return float(header.stamp.sec + header.stamp.nanosec * 1e-9)


def to_tensor(numbers: NDArray[Any]) -> Any:
    """Return the message for an array."""
    # Any other container is checked byte by byte in Python, on Humble.
    data = array.array("B", numbers.tobytes())
    return msg.Tensor(dtype=numbers.dtype.str, shape=list(numbers.shape), data=data)


def from_tensor(tensor: Any) -> NDArray[Any]:
    """Return the array in a message."""
    try:
        return np.frombuffer(tensor.data, tensor.dtype).reshape(tuple(tensor.shape))
    except (TypeError, ValueError) as error:
        raise InputError(f"a tensor's data does not fit its type and shape: {error}") from error


@cache
def _record(kind: type) -> _Codec:
    wire, hints = message_type(kind), get_type_hints(kind)
    wire_types = wire.get_fields_and_field_types()
    names = [field.name for field in fields(kind)]
    stamped, framed = "stamp" in names, "frame_id" in names
    parts = [
        (name, _codec(hints[name], wire_types[name]))
        for name in names
        if name not in ("stamp", "frame_id")
    ]

    def encode(value: Any) -> Any:
        given = {name: how.encode(getattr(value, name)) for name, how in parts}
        if stamped:
            given["header"] = to_header(value.stamp, getattr(value, "frame_id", ""))
        return wire(**given)

    def decode(message: Any) -> Any:
        given = {name: how.decode(getattr(message, name)) for name, how in parts}
        if stamped:
            given["stamp"] = from_header(message.header)
        if framed:
            given["frame_id"] = message.header.frame_id
        return kind(**given)

    return _Codec(encode, decode)


def _codec(hint: Any, wire_type: str) -> _Codec:
    element = wire_type.removeprefix("sequence<").removesuffix(">")
    if isinstance(hint, type) and is_dataclass(hint):
        return _record(hint)
    if get_origin(hint) is tuple:
        item = _codec(get_args(hint)[0], element)
        return _Codec(
            lambda items: list(map(item.encode, items)),
            lambda items: tuple(map(item.decode, items)),
        )
    if get_origin(hint) is Mapping:
        entry = getattr(msg, element.removeprefix("personid/"))
        item = _codec(get_args(hint)[1], entry.get_fields_and_field_types()["value"])
        return _Codec(
            lambda mapping: [entry(key=key, value=item.encode(mapping[key])) for key in mapping],
            lambda entries: {each.key: item.decode(each.value) for each in entries},
        )
    if wire_type == "personid/Tensor":
        return _Codec(to_tensor, from_tensor)
    # The generated C code aborts on a NumPy scalar, or on an int in place of a float.
    plain = hint if hint in (bool, int, float) else str
    return _Codec(plain, plain)
