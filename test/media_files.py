"""Writes recordings and videos for tests."""

from fractions import Fraction

import av
import numpy as np
import soxr

from personid_ros.values import SAMPLE_RATE


def babble(seconds=2.0, rate=SAMPLE_RATE):
    """A rising tone that swells and fades as syllables do."""
    time = np.arange(round(seconds * rate)) / rate
    tone = np.sin(2 * np.pi * (200 * time + 150 * time**2))
    return (0.4 * tone * np.sin(2 * np.pi * 1.5 * time) ** 2).astype(np.float32)


def similarity(samples, expected):
    """The correlation at the best alignment, since codecs add a delay."""
    size = len(samples) + len(expected)
    products = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(expected, size).conj(), size)
    return np.abs(products).max() / (np.linalg.norm(samples) * np.linalg.norm(expected) + 1e-20)


def write_media(path, *, sound=None, codec="aac", rate=48_000, pictures=(), rotation=0, **flips):
    """Write `sound`, a row at `SAMPLE_RATE` for each channel, and `pictures` at 25 Hz."""
    with av.open(str(path), "w") as file:
        if pictures:
            video = file.add_stream("mpeg4", 25, bit_rate=4_000_000)
            video.codec_context.height, video.codec_context.width = pictures[0].shape[:2]
            if rotation or flips:
                video.set_display_rotation(rotation, **flips)
        if sound is not None:
            rows = np.ascontiguousarray(soxr.resample(np.atleast_2d(sound).T, SAMPLE_RATE, rate).T)
            layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[len(rows)]
            audio = file.add_stream(codec, rate, layout=layout)
            frame = av.AudioFrame.from_ndarray(rows.astype(np.float32), "fltp", layout)
            frame.sample_rate, frame.pts, frame.time_base = rate, 0, Fraction(1, rate)
            file.mux([*audio.encode(frame), *audio.encode()])
        for pixels in pictures:
            file.mux(video.encode(av.VideoFrame.from_ndarray(np.array(pixels, order="C"), "bgr24")))
        if pictures:
            file.mux(video.encode())
    return path


def video_packets(pictures, codec="libx264", key_every=10):
    """Encode as a camera driver does: one packet for each picture, in order."""
    encoder = av.CodecContext.create(codec, "w")
    encoder.height, encoder.width = pictures[0].shape[:2]
    encoder.pix_fmt, encoder.time_base, encoder.gop_size = "yuv420p", Fraction(1, 25), key_every
    encoder.options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "15"}
    if codec == "libx265":
        encoder.options |= {"x265-params": "log-level=none:pools=none:open-gop=0"}
    frames = [av.VideoFrame.from_ndarray(np.ascontiguousarray(one), "bgr24") for one in pictures]
    return [bytes(packet) for frame in [*frames, None] for packet in encoder.encode(frame)]
