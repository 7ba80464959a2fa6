"""Only GRID has lips that move. The mouth's constants come from its first five clips."""

from dataclasses import replace
from functools import cache, partial
from itertools import permutations, product

import numpy as np
import pytest
from players import Robot, studio

from personid_ros import topics
from personid_ros.encoder import unit
from personid_ros.face.photo import faces_in
from personid_ros.media.audio import read_recording
from personid_ros.media.video import read_frames
from personid_ros.offline.evaluation.trials import gallery_of
from personid_ros.offline.staging.conditions import CONDITIONS
from personid_ros.offline.staging.sounds import recording
from personid_ros.offline.staging.visits import Visit
from personid_ros.values import Frame
from personid_ros.voice.recording import speech_in

pytestmark = pytest.mark.usefixtures("neural")


def clips(shared):
    return sorted((shared / "data/audiovisual/grid").iterdir())[5:]


@cache
def video(clip):
    return [frame.decode() for frame in read_frames(clip)]


def listening(clip, seconds):
    """The last frames, when the sentence is over, to and fro."""
    tail = video(clip)[-4:]
    return ((tail[::-1] + tail) * seconds * 4)[: seconds * 25]


def play(robot, pictures, audio):
    """The user at the end."""
    frames = [topics.IMAGE(Frame(n / 25, picture)) for n, picture in enumerate(pictures)]
    sounds = Visit(0, None, audio).messages()
    robot.play(sorted([*frames, *sounds], key=lambda message: message.value.stamp))
    return robot.on(topics.USER)[-1]


def report(what, results):
    print(f"{what} in {sum(results)} of {len(results)}")  # noqa: T201
    return np.mean(results)


def test_of_two_strangers_talking_side_by_side_the_one_heard_is_the_user(shared):
    picked = []
    for number, (speaker, other) in enumerate(permutations(clips(shared), 2)):
        on_left = number % 2 == 0
        left, right = (speaker, other) if on_left else (other, speaker)
        pictures = [partial(np.hstack, two) for two in zip(video(left), video(right), strict=False)]
        audio = np.pad(read_recording(speaker), (0, 8000))
        user = play(Robot(shared, enrolled=0), pictures, audio).presence
        picked.append(bool(user.face_track and user.voice_track) and (user.box.x < 0.5) == on_left)
    assert report("speaker picked", picked) >= 0.9


def test_a_stranger_who_has_talked_is_not_given_the_next_voice_from_off_camera(shared):
    apart = []
    for seen, unseen in permutations(clips(shared), 2):
        robot = Robot(shared, enrolled=0)
        pictures = [frame.copy for frame in video(seen) + listening(seen, 4)]
        audio = np.concatenate([read_recording(seen), np.pad(read_recording(unseen), (0, 16000))])
        user = play(robot, pictures, audio).presence
        (first,) = robot.on(topics.PEOPLE, end=3.3)[-1].people
        apart.append(bool(first.presence.voice_track) and not user.face_track)
    assert report("second voice put off camera", apart) >= 0.9


def faintly_enrolled(shared, robot, clip, other):
    """Enrol the face, and a voice that scores as the hardest reader does against their own."""
    (face,) = faces_in(studio(shared).tracker.encoder, video(clip)[0])
    (own,) = speech_in(studio(shared).listener.encoder, read_recording(clip))
    foreign = studio(shared).enrolment(robot.troupe.voices[other])[0].vector
    foreign = unit(foreign - (foreign @ own.vector) * own.vector)
    samples = {
        "face": [face.sample],
        "voice": [replace(own, vector=unit(own.vector + 3 * foreign))],
    }
    robot.pipeline.send(topics.GALLERY(gallery_of({"p0": ("face", "voice")}, samples.get)))


@pytest.mark.parametrize("condition", ["clean", "noisy-room"])
def test_moving_lips_keep_the_name_of_someone_who_hardly_sounds_like_themselves(shared, condition):
    kept, rng = {"moving": [], "still": []}, np.random.default_rng(0)
    for clip, other in product(clips(shared), range(4)):
        turns, acoustics = [(0, read_recording(clip))], CONDITIONS[condition].acoustics
        audio = recording(turns, 4, acoustics, studio(shared).ambience, rng)
        for lips, frames in (("moving", video(clip)), ("still", video(clip)[-1:] * 75)):
            robot = Robot(shared, enrolled=0)
            faintly_enrolled(shared, robot, clip, other)
            play(robot, [frame.copy for frame in frames + frames[-1:] * 25], audio)
            kept[lips].append(robot.users() == {"p0"})
    assert report(f"{condition}: name kept with moving lips", kept["moving"]) >= 0.9
    assert report(f"{condition}: name kept with still lips", kept["still"]) <= 0.5
