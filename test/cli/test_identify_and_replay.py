"""The ten GRID clips, enrolled on their first halves and identified on their second."""

import json
import subprocess
import sys
from heapq import merge
from pathlib import Path

import cv2
import numpy as np
import pytest
from media_files import write_media
from PIL import Image

from personid_ros import topics
from personid_ros.cli.main import main
from personid_ros.media.audio import read_recording
from personid_ros.media.video import read_frames
from personid_ros.offline.bags import write_bag
from personid_ros.offline.replay import load_pipeline, replay
from personid_ros.people.store import Store
from personid_ros.values import SAMPLE_RATE, DialogueEvent, Frame, RobotSpeech, Sound

T0 = 1_700_000_000.0
HALF = 37  # frames


class Grid:
    def __init__(self, clips, folder):
        self.folder, self.store = folder, str(folder / "people.db")
        self.names = [clip.stem for clip in clips]
        self.pictures = [[frame.decode() for frame in read_frames(clip)] for clip in clips]
        self.sounds = [read_recording(clip) for clip in clips]

    def half(self, who, path, *, second):
        cut = HALF * SAMPLE_RATE // 25
        pictures, sound = self.pictures[who], self.sounds[who]
        halves = (pictures[HALF:], sound[cut:]) if second else (pictures[:HALF], sound[:cut])
        path.parent.mkdir(parents=True, exist_ok=True)
        return write_media(path, pictures=halves[0], sound=halves[1])

    def visit(self, who, start, *, seen=True, until=3.0):
        pictures = self.pictures[who][::3] if seen else []
        frames = [Frame(start + 0.12 * n, lambda p=p: p) for n, p in enumerate(pictures)]
        sound = self.sounds[who][: int(until * SAMPLE_RATE)]
        chunks = [
            Sound(start + n / SAMPLE_RATE, sound[n:][:800]) for n in range(0, len(sound), 800)
        ]
        both = map(topics.IMAGE, frames), map(topics.AUDIO, chunks)
        return list(merge(*both, key=lambda message: message.value.stamp))


@pytest.fixture(scope="module")
def grid(shared, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PERSONID_MODEL_DIR", str(shared / "models"))
        clips = sorted((shared / "data" / "audiovisual" / "grid").iterdir())
        grid = Grid(clips, tmp_path_factory.mktemp("grid"))
        for who, name in enumerate(grid.names):
            grid.half(who, grid.folder / "people" / name / "first.mp4", second=False)
        assert main(["enroll", str(grid.folder / "people"), "--store", grid.store]) == 0
        yield grid


@pytest.fixture
def run(grid, capsys):
    def run(*words):
        status = main([*map(str, words), "--store", grid.store, "--json"])
        out, err = capsys.readouterr()
        return status, [json.loads(line) for line in out.splitlines()], err

    return run


def names_in(lines):
    return list(dict.fromkeys(line["name"] for line in lines if line["name"]))


def test_the_ten_clips_are_identified_on_their_other_halves(grid, run, tmp_path):
    files = [grid.half(who, tmp_path / f"{who}.mp4", second=True) for who in range(10)]
    status, lines, _ = run("identify", *files)
    assert status == 0
    assert [line["file"] for line in lines] == list(map(str, files))
    assert [line["name"] for line in lines] == grid.names


def test_photos_each_get_their_largest_face_and_bad_ones_are_named(grid, run, tmp_path):
    small, large = grid.pictures[0][-1], cv2.resize(grid.pictures[1][-1], (540, 432))
    pair = np.hstack([np.pad(small, ((0, 144), (0, 0), (0, 0))), large])
    cv2.imwrite(str(tmp_path / "pair.png"), pair)
    cv2.imwrite(str(tmp_path / "wall.png"), np.full_like(small, 128))
    cv2.imwrite(str(tmp_path / "small.bmp"), small)
    (tmp_path / "bad.jpg").write_text("hello")
    exif = Image.Exif()
    exif[0x0112] = 6
    phone = cv2.resize(np.rot90(grid.pictures[2][-1][..., ::-1]), (3024, 3780))
    Image.fromarray(phone).save(tmp_path / "phone.JPG", exif=exif)
    names = ["pair.png", "wall.png", "bad.jpg", "small.bmp", "absent.png", "phone.JPG"]
    status, lines, errors = run("identify", *(tmp_path / name for name in names))
    assert status == 1
    assert [line["name"] for line in lines] == [grid.names[1], "", grid.names[0], grid.names[2]]
    assert lines[1]["status"] == "nobody"
    for cause in ("wall.png: no face", "bad.jpg: not an image", "absent.png: No such file"):
        assert cause in errors


def test_a_file_is_about_its_main_person_whatever_comes_last(grid, run, tmp_path):
    silence = np.zeros(15 * SAMPLE_RATE, np.float32)
    speech = np.concatenate([grid.sounds[3], silence])
    pictures = grid.pictures[4] + grid.pictures[5][:25] + [0 * grid.pictures[5][0]] * 50
    files = [
        write_media(tmp_path / "speech.m4a", sound=speech),
        write_media(tmp_path / "two.mp4", pictures=pictures),
        write_media(tmp_path / "silence.flac", sound=silence, codec="flac"),
    ]
    _, lines, errors = run("identify", *files)
    assert [line["best"] for line in lines] == [grid.names[3], grid.names[4], ""]
    assert "silence.flac: no speech" in errors


def test_replay_names_each_visitor_and_is_the_same_with_no_ros(grid, run, tmp_path):
    write_bag(bag := tmp_path / "bag", grid.visit(0, T0) + grid.visit(1, T0 + 20))
    status, lines, _ = run("replay", bag, "--report", tmp_path / "report.html")
    assert status == 0
    assert names_in(lines) == grid.names[:2]
    assert lines[-1]["name"] == grid.names[1]
    assert {line["status"] for line in lines if T0 + 16 < line["t"] < T0 + 20} == {"nobody"}
    assert T0 <= lines[0]["t"] < T0 + 0.2
    assert [line["t"] for line in lines] == sorted(line["t"] for line in lines)
    assert grid.names[1] in (tmp_path / "report.html").read_text()

    code = "import sys; sys.modules['rclpy'] = sys.modules['personid'] = None\n"
    code += "from personid_ros.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", code, "replay", bag, "--store", grid.store, "--json"]
    again = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    assert list(map(json.loads, again.splitlines())) == lines


KEYS = {"t", "status", "name", "person_id", "best", "probability", "unknown_probability"}
KEYS |= {"track", "visible", "next_action", "box", "position"}


def test_show_prints_the_user_everyone_or_each_utterance(grid, run, tmp_path, caplog):
    said = DialogueEvent(T0 + 2.99, "said", text="Good morning.")
    live = DialogueEvent(T0 + 2.99, "rejected", grid.names[1], track="f_of_another_run")
    write_bag(bag := tmp_path / "bag", [*grid.visit(1, T0), *map(topics.DIALOGUE, (said, live))])
    users, people, (utterance,) = (
        run("replay", bag, "--show", what)[1] for what in ("user", "people", "utterances")
    )
    assert {frozenset(line) for line in users + people} == {frozenset(KEYS)}
    assert utterance.keys() == KEYS | {"start", "certainty", "text"}
    for line in (users[-1], people[-1], utterance):
        assert (line["name"], line["track"]) == (grid.names[1], users[-1]["track"])
        assert [0 < value < 1 for value in line["box"]] == [True] * 4
    assert T0 <= utterance["start"] < utterance["t"] <= T0 + 3.1
    assert utterance["text"] == said.text
    assert "track is unknown or has left" in caplog.text


def test_end_keeps_a_seated_guests_track_and_drops_what_was_said(grid):
    pictures = enumerate(grid.pictures[0][::3] * 3)
    inputs = [topics.IMAGE(Frame(T0 + 0.12 * n, lambda p=p: p)) for n, p in pictures]
    inputs.insert(25, topics.DIALOGUE(DialogueEvent(T0 + 2.9, "end")))
    inputs.insert(15, topics.DIALOGUE(DialogueEvent(T0 + 1.7, "rejected", grid.names[0])))
    stamped = ((message.value.stamp, message) for message in inputs)
    published = list(replay(stamped, load_pipeline(Store(grid.store))))
    events = [value.kind for topic, value in published if topic is topics.EVENTS]
    assert events == ["arrived", "identified"]
    users = [value for topic, value in published if topic is topics.USER]
    assert len({user.presence.track for user in users} - {""}) == 1
    assert [user.name for user in users if user.stamp < T0 + 2.8][-1] == ""
    assert users[-1].name == grid.names[0]


def test_a_turn_that_the_end_of_the_bag_cuts_off_counts(grid, run, tmp_path):
    write_bag(bag := tmp_path / "bag", grid.visit(3, T0, seen=False, until=1.8))
    assert run("replay", bag)[1][-1]["best"] == grid.names[3]


def test_recorded_dialogue_and_robot_speech_take_effect(grid, run, tmp_path):
    robot = [topics.ROBOT_SPEAKING(RobotSpeech(T0, speaking=True))]
    confirmed = topics.DIALOGUE(DialogueEvent(T0 + 4, "confirmed", grid.names[6]))
    write_bag(bag := tmp_path / "bag", [*robot, *grid.visit(3, T0, seen=False), confirmed])
    _, lines, _ = run("replay", bag)
    assert {line["status"] for line in lines if line["t"] < T0 + 4} == {"nobody"}
    assert lines[-1]["best"] == grid.names[6]


def test_replay_goes_on_after_a_bad_message_and_a_jump_back(grid, run, tmp_path, caplog):
    bad = topics.DIALOGUE(DialogueEvent(T0 + 2.99, "mumbled", "Jane"))
    write_bag(bag := tmp_path / "bag", [*grid.visit(0, T0), bad, *grid.visit(1, T0)])
    _, lines, _ = run("replay", bag)
    jump = next(n for n in range(1, len(lines)) if lines[n]["t"] < lines[n - 1]["t"])
    assert (names_in(lines[:jump]), names_in(lines[jump:])) == (grid.names[:1], grid.names[1:2])
    assert "skipped a bad message on dialogue" in caplog.text


def test_a_missing_store_is_named_and_not_made(tmp_path, capsys):
    write_bag(bag := tmp_path / "bag", [topics.DIALOGUE(DialogueEvent(T0, "end"))])
    for command in ("replay", "identify"):
        assert main([command, str(bag), "--store", str(tmp_path / "typo.db")]) == 1
        assert "typo.db: there is no store here" in capsys.readouterr().err
    assert not (tmp_path / "typo.db").exists()


@pytest.mark.parametrize("error", [-1.0, 1.0])
def test_a_face_in_frames_stamped_a_second_off_stays_in_view(grid, error):
    frames = (Frame(T0 + n / 25 + error, lambda p=p: p) for n, p in enumerate(grid.pictures[0]))
    inputs = [(frame.stamp - error + 0.05, topics.IMAGE(frame)) for frame in frames]
    published = list(replay(inputs, load_pipeline(Store(grid.store))))
    tracks = [value.faces for topic, value in published if topic is topics.FACE_TRACKS]
    assert all(face.visible for (face,) in tracks)
    users = [value for topic, value in published if topic is topics.USER]
    assert users[-1].name == grid.names[0]


@pytest.mark.parametrize("phase", [0, 1])
def test_infrared_that_lights_every_other_frame_in_either_phase(grid, run, tmp_path, phase):
    grey = [cv2.merge([picture[..., 1]] * 3) for picture in grid.pictures[0][HALF:]]
    strobed = [picture if n % 2 == phase else picture // 60 for n, picture in enumerate(grey)]
    frames = [topics.IMAGE(Frame(T0 + n / 30, lambda p=p: p)) for n, p in enumerate(strobed)]
    write_bag(tmp_path / "bag", frames)
    assert names_in(run("replay", tmp_path / "bag")[1]) == [grid.names[0]]


def test_audio_that_cannot_be_read_as_asked_fails_the_replay(grid, run, tmp_path):
    write_bag(tmp_path / "bag", grid.visit(0, T0, until=0.5))
    status, lines, errors = run("replay", tmp_path / "bag", "--audio-channel", 3)
    assert (status, names_in(lines)) == (1, [grid.names[0]])
    assert "no audio on /microphone/audio could be decoded: audio_channel is 3" in errors


def test_identify_writes_nothing_even_if_templates_are_missing(grid, tmp_path, capsys):
    before, clip = Path(grid.store).read_bytes(), grid.half(0, tmp_path / "a.mp4", second=True)
    assert main(["identify", str(clip), "--store", grid.store, "--backend=classic", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["best"] == grid.names[0]
    assert Path(grid.store).read_bytes() == before
