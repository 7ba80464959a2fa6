import numpy as np
import pytest

from personid_ros.media import text_rendering as module
from personid_ros.media.overlay import draw_beliefs
from personid_ros.media.text_rendering import lettering
from personid_ros.values import Box, Candidate, Presence, UserId

FRAME = np.zeros((480, 640, 3), np.uint8)
FRAME.flags.writeable = False
MIDDLE = Box(0.25, 0.25, 0.25, 0.5)


def person(name="Jane", status="known", box=MIDDLE, face="f1", *, speaking=False):
    presence = Presence(face or "v1", face, box=box, visible=bool(face), speaking=speaking)
    ranked = (Candidate("p1", name, "", 0.99),)
    return UserId(0.0, status, probability=0.99, hypotheses=ranked, presence=presence)


def test_the_box_is_drawn_round_the_face_on_a_copy():
    drawn = draw_beliefs(FRAME, [person()]).any(axis=2)
    assert drawn[240, [160, 320]].all()
    assert not drawn[125:355, 165:315].any()


def test_each_name_status_and_state_looks_different():
    people = [person(name) for name in ("Zoe", "Zoë", "Зоя", "李明", "王芳", "ليلى")]
    people += [person(status=status) for status in ("known", "unsure", "unknown")]
    people += [person(speaking=True), person(face="")]
    pictures = [draw_beliefs(FRAME, [one]) for one in people]
    pictures.append(draw_beliefs(FRAME, [person()], user="f1"))
    assert len({picture.tobytes() for picture in pictures}) == len(pictures)


def test_a_name_that_no_font_has_is_transliterated(monkeypatch):
    monkeypatch.setenv("PATH", "")
    module._font_for.cache_clear()
    np.testing.assert_array_equal(lettering("深圳", 17), lettering("ShenZhen", 17))


@pytest.mark.parametrize("shape", [(8, 8), (480, 640), (1080, 1920)])
@pytest.mark.parametrize("box", [Box(-0.2, -0.2, 0.3, 0.3), Box(0.9, 0.9, 0.5, 0.5)])
def test_labels_stay_inside_the_frame(shape, box):
    drawn = draw_beliefs(np.zeros((*shape, 3), np.uint8), [person("W\n" * 99, box=box)])
    assert drawn.shape[1] == min(shape[1], 1280)
    assert drawn.any()
