import pytest

from personid_ros import topics
from personid_ros.core.track_names import TrackNames
from personid_ros.evaluation.demo.characters import REGULAR
from personid_ros.graph.configuration import load_options
from personid_ros.media.images import read_photo
from personid_ros.offline.recorded_tracks import RecordedTracks
from personid_ros.offline.replay import load_pipeline, replay
from personid_ros.people.store import Store
from personid_ros.values import DialogueEvent, Frame, Presence, Scene

T0 = 1_700_000_000.0


def track(start, kind="f"):
    return TrackNames(kind).new(T0 + start)


@pytest.mark.parametrize(
    ("live", "name"), [(track(0.3), "Jane Miller"), (track(-60), ""), (track(0.3, "v"), "")]
)
def test_an_event_reaches_the_track_that_began_when_its_own_did(tmp_path, live, name):
    (store := Store(tmp_path / "people.db")).add("Jane", "Miller", [])
    photo = read_photo(REGULAR.photo)
    inputs = [topics.IMAGE(Frame(T0 + step / 10, photo.copy)) for step in range(10)]
    event = DialogueEvent(T0 + 0.75, "confirmed", "Jane", "Miller", track=live)
    inputs.insert(8, topics.DIALOGUE(event))
    options = load_options(None, {"face_backend": "classic", "voice_backend": "classic"})
    published = replay(((one.value.stamp, one) for one in inputs), load_pipeline(store, options))
    assert [value for topic, value in published if topic is topics.USER][-1].name == name


def test_of_two_who_came_together_neither_is_guessed():
    tracks = RecordedTracks()
    for start in (0.0, 0.4):  # Only the second is still there.
        tracks.note([topics.SCENE(Scene(T0 + start, (Presence(track(start)),)))])
    message = topics.DIALOGUE(DialogueEvent(T0 + 5, "focus", track=track(0.1)))
    assert tracks.translated(message) == message
