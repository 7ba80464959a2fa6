"""Draws the debug image."""

from collections.abc import Iterable
from typing import cast

import cv2
import numpy as np

from personid_ros.media.text_rendering import lettering
from personid_ros.values import Pixels, UserId, Utterance

_WIDEST = 1280
_LONGEST_NAME, _LONGEST_TEXT = 32, 80
_COLOURS = {"known": (90, 150, 25), "unknown": (200, 110, 45), "unsure": (10, 125, 200)}  # BGR
_GREY = (110, 110, 110)


def draw_beliefs(
    pixels: Pixels, people: Iterable[UserId], user: str = "", utterance: Utterance | None = None
) -> Pixels:
    """Return a copy of a frame, at most 1280 wide, with everyone's box, name and probability.

    `user` is the track of the user, whose box is bold. People who are heard but have no face in
    view are listed at the top left. The speaker of `utterance` is marked with its certainty.
    """
    canvas = _canvas(pixels)
    height, width = canvas.shape[:2]
    size = max(12, width // 42)
    listed = 0
    for person in sorted(people, key=lambda person: person.presence.track == user):
        presence, colour = person.presence, _COLOURS.get(person.status, _GREY)
        is_user = presence.track == user
        states = {
            "user": is_user,
            "speaking": presence.speaking,
            "hidden" if presence.face_track else "off camera": not presence.visible,
        }
        if utterance and utterance.speaker.presence.track == presence.track:
            states[f"spoke {utterance.certainty:.0%}"] = True
        state = " · ".join(word for word, holds in states.items() if holds)
        if not presence.face_track:
            _label(canvas, [*_caption(person), state], (0, listed), size, colour)
            listed += round(1.6 * size)
            continue
        box = presence.box
        left, right = round(box.x * width), round((box.x + box.width) * width)
        top, bottom = round(box.y * height), round((box.y + box.height) * height)
        thickness = max(1, size // (5 if is_user else 12))
        cv2.rectangle(canvas, (left, top), (right, bottom), colour, thickness)
        left -= thickness // 2
        _label(canvas, _caption(person), (left, top - round(1.4 * size)), size, colour)
        if state:
            _label(canvas, [state], (left, bottom), size, colour)
    if utterance and utterance.text:
        _label(canvas, [utterance.text[:_LONGEST_TEXT]], (0, height), size, _GREY)
    return canvas


def _canvas(pixels: Pixels) -> Pixels:
    height, width = pixels.shape[:2]
    if width <= _WIDEST:
        return pixels.copy()
    return cast("Pixels", cv2.resize(pixels, (_WIDEST, max(1, height * _WIDEST // width))))


def _caption(person: UserId) -> list[str]:
    if person.status == "unknown":
        return ["stranger", f"{person.unknown_probability:.0%}"]
    if person.probability <= person.unknown_probability or not person.hypotheses:
        return [person.status]
    name = person.hypotheses[0].name
    name = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
    return [*([] if person.status == "known" else ["perhaps"]), name, f"{person.probability:.0%}"]


def _label(
    canvas: Pixels, words: list[str], corner: tuple[int, int], size: int, colour: tuple[int, ...]
) -> None:
    """Draw white words on a coloured strip, moved inside the frame where it would stick out."""
    masks = [np.pad(lettering(word, size), ((0, 0), (size // 4,) * 2)) for word in words]
    mask = np.hstack(masks)[: canvas.shape[0], : canvas.shape[1], None] / 255
    top = max(0, min(corner[1], canvas.shape[0] - mask.shape[0]))
    left = max(0, min(corner[0], canvas.shape[1] - mask.shape[1]))
    strip = mask * 255 + (1 - mask) * colour
    canvas[top : top + mask.shape[0], left : left + mask.shape[1]] = strip
