"""The `microphone` node."""

import queue
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from personid_ros.errors import InputError
from personid_ros.graph.nodes import DEFAULT_DEVICE
from personid_ros.nodes.base.source import LONGEST_BUFFERING, SourceNode
from personid_ros.nodes.transport.sensor_messages import audio_message
from personid_ros.values import SAMPLE_RATE

_CHUNK_SECONDS = 0.064
_STALL = 2.0
# ALSA's plugins, such as `default` and `pulse`, offer at least this many, whatever is behind them.
_ANY_CHANNELS = 32


class MicrophoneNode(SourceNode):
    """Publishes `personid/Audio`."""

    def from_device(self, device: str) -> Iterator[Any]:
        """Read through PortAudio, and stamp each chunk with the capture of its first sample."""
        try:
            import sounddevice
        except OSError as error:
            raise InputError("PortAudio is missing: install libportaudio2") from error
        chunks: queue.SimpleQueue[tuple[float, Any]] = queue.SimpleQueue()

        def keep(samples: Any, _count: int, times: Any, _status: Any) -> None:
            age = chunk_age(times.inputBufferAdcTime, times.currentTime)
            chunks.put((self.now() - age, samples.copy()))

        try:
            settings = _settings(sounddevice, device, self.options.channels)
            stream = sounddevice.InputStream(
                **settings,
                blocksize=round(settings["samplerate"] * _CHUNK_SECONDS),
                callback=keep,
            )
            with closing(stream):
                stream.start()
                while True:
                    stamp, samples = chunks.get(timeout=_STALL)
                    yield audio_message(stamp, samples, settings["samplerate"])
        except (sounddevice.PortAudioError, ValueError, queue.Empty) as error:
            # PortAudio lists the devices only on starting, and sounddevice has no public restart.
            sounddevice._terminate()  # noqa: SLF001
            sounddevice._initialize()  # noqa: SLF001
            cause = " ".join(str(error).split()) or "it has stopped"
            absent = device == DEFAULT_DEVICE and sounddevice.default.device[0] < 0
            text = "there is no microphone" if absent else f"microphone {device!r}: {cause}"
            raise InputError(text) from error

    def from_file(self, path: Path) -> Iterator[Any]:
        """Play the sound of a recording or a video."""
        from personid_ros.media.audio import read_sounds, to_int16

        size = round(SAMPLE_RATE * _CHUNK_SECONDS)
        timed = (
            (sound.stamp + (start + len(chunk)) / SAMPLE_RATE, chunk)
            for sound in read_sounds(path, keep_channels=True)
            for start in range(0, len(sound.samples), size)
            for chunk in [sound.all_channels[start : start + size]]
        )
        for end, samples in self.paced(timed):
            yield audio_message(end - len(samples) / SAMPLE_RATE, to_int16(samples))


def chunk_age(adc_time: float, current_time: float) -> float:
    """Return the seconds since a chunk's first sample was captured, from PortAudio's two times.

    Only their difference means anything. Some host APIs leave either at zero.
    """
    age = current_time - adc_time
    return age if 0 < age <= LONGEST_BUFFERING else _CHUNK_SECONDS


def _settings(sounddevice: Any, device: str, channels: int) -> dict[str, Any]:
    chosen = None if device == DEFAULT_DEVICE else int(device) if device.isdigit() else device
    about = sounddevice.query_devices(chosen, "input")
    # The speech may be on any one channel alone.
    offered = about["max_input_channels"]
    channels = channels or (offered if offered < _ANY_CHANNELS else 2)
    settings = {"device": chosen, "channels": channels, "dtype": "int16"}
    try:
        sounddevice.check_input_settings(**settings, samplerate=SAMPLE_RATE)
    except sounddevice.PortAudioError:
        return {**settings, "samplerate": round(about["default_samplerate"])}
    return {**settings, "samplerate": SAMPLE_RATE}
