"""Judges what a camera or a microphone delivers, from its messages."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from personid_ros.cli.checkup import Check
from personid_ros.errors import InputError
from personid_ros.media import messages

_DARK, _BRIGHT = 25, 235  # mean pixel values, out of 255
_NARROWEST = 320  # pixels
_MUTED, _FAINT = -85.0, -55.0  # dBFS, at the peak
_CLIPPED = 0.01  # the share of samples at full scale


def picture(subject: str, images: Sequence[Any]) -> Check:
    """Check the last image, since auto-exposure has had the most time to settle by then."""
    try:
        decoder = messages.ImageDecoder()
        if not (frames := [frame for image in images for frame in decoder.decode(image)]):
            return Check(subject, "warning", "no key frame came", "have one sent every second")
        pixels = frames[-1].decode()
    except InputError as error:
        return Check(subject, "fault", str(error), "have the driver publish bgr8, rgb8 or JPEG")
    height, width = pixels.shape[:2]
    brightness = float(pixels.mean())
    finding = f"{width}x{height}, brightness {brightness:.0f} of 255"
    if brightness < _DARK:
        return Check(subject, "warning", f"{finding}: too dark", "uncover the lens, or add light")
    if brightness > _BRIGHT:
        return Check(subject, "warning", f"{finding}: too bright", "lower the exposure")
    if width < _NARROWEST:
        return Check(subject, "warning", f"{finding}: too small", "ask the camera for 640x480")
    return Check(subject, "ok", finding)


def level(subject: str, chunks: Sequence[Any]) -> Check:
    """Measure the level."""
    decoder = messages.AudioDecoder()
    try:
        samples = np.concatenate([decoder.decode(chunk) for chunk in chunks])
    except InputError as error:
        return Check(subject, "fault", str(error), "have the driver publish 16-bit PCM")
    # A dead input may sit at a constant offset.
    peak = float(np.ptp(samples)) / 2 if samples.size else 0.0
    decibels = 20 * math.log10(peak) if peak else -math.inf
    finding = f"peak level {decibels:.0f} dBFS"
    if decibels < _MUTED:
        return Check(subject, "fault", "only silence comes", "unmute it, such as with `alsamixer`")
    if decibels < _FAINT:
        remedy = "talk while this runs; if it stays low, raise the gain"
        return Check(subject, "warning", f"{finding}: very quiet", remedy)
    if np.mean(np.abs(samples) > 0.99) > _CLIPPED:
        return Check(subject, "warning", f"{finding}: it clips", "lower the gain")
    return Check(subject, "ok", finding)
