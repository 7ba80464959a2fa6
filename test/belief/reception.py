"""Drives the user model as fusion and a dialogue manager would."""

from personid_ros import topics
from personid_ros.belief.options import UserModelOptions
from personid_ros.belief.stage import UserModel
from personid_ros.values import DialogueEvent, Gallery, Hypothesis, NBest, Person, Presence, Scene

PEOPLE = (
    Person("jane", "Jane", "Miller", has_face=True, has_voice=True),
    Person("smith", "Jane", "Smith", has_face=True),
    Person("john", "John", "Miller", has_face=True),
    Person("zoe", "Zoë", "Krüger", has_voice=True),
    Person("cher", "Cher", has_face=True),
)


def face(track, voice=""):
    return Presence(track, face_track=track, voice_track=voice, visible=True)


def voice(track):
    return Presence(track, voice_track=track)


class Reception:
    def __init__(self, people=PEOPLE, **options):
        self.model = UserModel(UserModelOptions(**options))
        self.now = 100.0
        self.published = []
        self.send(self.model.on_gallery(Gallery(1, tuple(people))))

    def send(self, messages):
        self.published += messages
        return self

    def on(self, topic):
        return [message.value for message in self.published if message.topic is topic]

    @property
    def user(self):
        return self.on(topics.USER)[-1]

    @property
    def events(self):
        return [(event.kind, event.person.presence.track) for event in self.on(topics.EVENTS)]

    def chance(self, person_id):
        return next(one.probability for one in self.user.hypotheses if one.person_id == person_id)

    def scene(self, *people, stamp=None):
        self.now += 0.01
        scene = Scene(stamp or self.now, people, people[0].track if people else "")
        return self.send(self.model.on_scene(scene))

    def looks_like(self, track="a", rest=-8.0, **evidence):
        hypotheses = tuple(Hypothesis(who, 0.5, face=value) for who, value in evidence.items())
        nbest = NBest(self.now, track, hypotheses, 0.5, revision=1, face_rest=rest)
        return self.send(self.model.on_list(nbest))

    def says(self, kind, *names, stamp=None, **fields):
        self.now += 0.01
        event = DialogueEvent(stamp or self.now, kind, *names, **fields)
        return self.send(self.model.on_dialogue(event))

    def wait(self, seconds, scene=None):
        for _ in range(round(seconds * 10)):
            self.now += 0.1
            if scene is not None:
                self.send(
                    self.model.on_scene(Scene(self.now, scene, scene[0].track if scene else ""))
                )
            self.send(self.model.tick(self.now))
        return self
