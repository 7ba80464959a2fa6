"""Reads a bag's MCAP file: through rosbags, or from the start if a power loss took its index.

The `mcap` library cannot read the chunk in which a file breaks off. Of 12 cut files it lost up to
16 messages that this scan recovers.
"""

import io
import struct
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

import lz4.frame
from rosbags.rosbag2 import Reader, ReaderError

from personid_ros.offline.bags.storage import LARGEST_RECORD, Channel, Record, Survey, zstd

_MAGIC = b"\x89MCAP0\r\n"
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _MESSAGE_INDEX, _DATA_END = 3, 4, 5, 6, 7, 15
_DECOMPRESSORS = {"zstd": zstd.ZstdDecompressor, "lz4": lz4.frame.LZ4FrameDecompressor}
# lz4 raises RuntimeError; rosbags lets several kinds through.
_DAMAGE = (
    *(ReaderError, zstd.ZstdError, struct.error, EOFError, RuntimeError),
    *(ValueError, LookupError, TypeError, OverflowError, MemoryError, AssertionError),
)


class McapFile:
    """An `.mcap` file."""

    def __init__(self, path: Path) -> None:
        """Survey the file, by its index if it has one."""
        self._path = path
        try:
            self.survey = self._survey_index()
        except (*_DAMAGE, OSError):
            self.survey = Survey()
        self._indexed = bool(self.survey.counts)
        if not self._indexed:
            for record in self._scan():
                self.survey.note(record.channel, record.time)

    def records(self, channels: Collection[Channel]) -> Iterator[Record]:
        """Yield messages by time, or as written if the file is damaged or looped."""
        if self.survey.looped or not self._indexed:
            yield from (record for record in self._scan() if record.channel in channels)
            return
        try:
            with Reader(self._path) as reader:
                wanted = [c for c in reader.connections if (c.topic, c.msgtype) in channels]
                for connection, time, data in reader.messages(wanted) if wanted else ():
                    yield Record(Channel(connection.topic, connection.msgtype), time, data)
        except _DAMAGE:
            self.survey.damaged = True

    def _survey_index(self) -> Survey:
        with Reader(self._path) as reader:
            channels = {c.id: Channel(c.topic, c.msgtype) for c in reader.connections}
        survey = Survey()
        with self._path.open("rb") as file:
            file.seek(len(_MAGIC))
            while (head := _unpack(file, "<BQ"))[0] != _DATA_END:
                if head[0] != _MESSAGE_INDEX:
                    file.seek(head[1], io.SEEK_CUR)
                    continue
                number, size = _unpack(file, "<HI")
                entries = struct.iter_unpack("<QQ", file.read(size))
                for time, _offset in sorted(entries, key=lambda entry: entry[1]):
                    survey.note(channels[number], time)
        return survey

    def _scan(self) -> Iterator[Record]:
        types: dict[int, str] = {}
        channels: dict[int, Channel] = {}
        try:
            with self._path.open("rb") as file:
                if file.read(len(_MAGIC)) != _MAGIC:
                    self.survey.damaged = True
                    return
                for opcode, body in _records(file):
                    if opcode == _SCHEMA:
                        (number,) = _unpack(body, "<H")
                        types[number] = _text(body)
                    elif opcode == _CHANNEL:
                        number, schema = _unpack(body, "<HH")
                        channels[number] = Channel(_text(body), types.get(schema, ""))
                    elif opcode == _MESSAGE:
                        number, _, time, _ = _unpack(body, "<HIQQ")
                        yield Record(channels[number], time, body.read())
                    elif opcode == _DATA_END:
                        return
        except _DAMAGE:
            pass
        self.survey.damaged = True


def _records(stream: BinaryIO, *, nested: bool = False) -> Iterator[tuple[int, BinaryIO]]:
    """Yield each whole record, and those of a chunk as far as the chunk goes."""
    while head := stream.read(9):
        opcode, size = struct.unpack("<BQ", head)
        if not opcode or size > LARGEST_RECORD:  # a crash often leaves zeros
            raise EOFError
        data = stream.read(size)
        if opcode == _CHUNK and not nested:
            yield from _records(_contents(io.BytesIO(data)), nested=True)
        elif len(data) == size:
            yield opcode, io.BytesIO(data)


def _contents(chunk: BinaryIO) -> BinaryIO:
    _unpack(chunk, "<QQQI")
    compression = _text(chunk)
    _unpack(chunk, "<Q")
    if not compression:
        return chunk
    return io.BytesIO(_DECOMPRESSORS[compression]().decompress(chunk.read(), LARGEST_RECORD))


def _unpack(stream: BinaryIO, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))


def _text(stream: BinaryIO) -> str:
    return stream.read(*_unpack(stream, "<I")).decode()
