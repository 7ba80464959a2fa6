from personid_ros.fusion.attention import Attention
from personid_ros.values import Box, Point, Presence

VOICE = Presence("v", voice_track="v")


def face(track, distance, facing=1.0):
    # The far face has the larger box, as a tall adult's behind a child's may be.
    box = Box(0.1, 0.1, distance / 10, distance / 10)
    return Presence(track, track, box=box, position=Point(0, 0, distance), facing=facing)


def choose(attention, now, *people):
    return attention.choose(people, lambda _: 0.0, now)


def test_the_nearest_who_faces_the_robot_is_the_user():
    assert choose(Attention(), 0, face("a", 1, 0.1), face("b", 2), face("c", 3)) == "b"


def test_a_passer_by_is_no_user_until_they_look_or_speak():
    for engage in ("look", "speak", "focus"):
        attention = Attention()
        assert choose(attention, 0, face("a", 1, 0.1)) == ""
        if engage == "speak":
            attention.note(0.5, "a", 0.95)
        attention.focus = "a" * (engage == "focus")
        assert choose(attention, 1, face("a", 1, 0.9 if engage == "look" else 0.1)) == "a"


def test_a_passer_by_does_not_displace_a_voice_off_camera():
    attention = Attention()
    attention.note(0, "v", 0.95)
    assert choose(attention, 1, VOICE, face("a", 1, 0.1)) == "v"
    assert choose(attention, 2, VOICE, face("a", 1)) == "a"


def test_the_user_may_glance_away_and_stays_while_nobody_else_looks():
    attention, away = Attention(), face("a", 1, 0.0)
    assert choose(attention, 0, face("a", 1), face("b", 2)) == "a"
    assert choose(attention, 1.5, away, face("b", 2)) == "a"
    assert choose(attention, 20, away, face("b", 2, 0.1), VOICE) == "a"
    assert choose(attention, 21, away, face("b", 2)) == "b"
