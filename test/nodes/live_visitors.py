"""Real faces, each paired with an unrelated real voice."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from personid_ros.evaluation.simulation.audio import Ambience
from personid_ros.evaluation.simulation.conditions import CONDITIONS
from personid_ros.evaluation.simulation.corpus import (
    FaceSet,
    VoiceSet,
    people_in,
    read_faces,
    read_voice,
)
from personid_ros.evaluation.simulation.visits import stage
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.face.photo import faces_in
from personid_ros.media.audio import read_recording
from personid_ros.media.images import read_photo
from personid_ros.voice.backends import load_voice_encoder
from personid_ros.voice.options import VoiceOptions
from personid_ros.voice.recording import speech_in

NAMES = "Ada Boris Chiara Dmitri Esther Farid Greta Hiroshi Imani Joaquin Keziah Lorenzo"


@dataclass
class Visitor:
    name: str  # empty for a stranger
    face: FaceSet
    voice: VoiceSet
    ambience: Ambience

    def visit(self, seconds=6.0, seed=0):
        condition = replace(CONDITIONS["clean"], seconds=seconds)
        return stage(
            condition, [self.face], [self.voice], self.ambience, np.random.default_rng(seed)
        )


class Visitors:
    """Enrols twelve people on three photos and ten seconds of speech; visits use the rest."""

    def __init__(self, data, store):
        face = load_face_encoder(FaceOptions(face_backend="neural"))
        voice = load_voice_encoder(VoiceOptions(voice_backend="neural"))
        folders = people_in([data / "faces/caltech"])
        faces = filter(None, (read_faces(folder, face, most=6) for folder in folders))
        readers = people_in([data / "voices/librispeech"])
        # Those who are enrolled are tested on another chapter.
        readers.sort(key=lambda folder: len({f.stem.split("-")[1] for f in folder.iterdir()}) < 2)
        voices = filter(None, map(read_voice, readers))
        sounds = ("kitchen_noise.flac", "room_response.flac")
        ambience = Ambience(*(read_recording(data / "acoustics" / name) for name in sounds))
        everyone = [
            Visitor("", *pair, ambience) for pair in islice(zip(faces, voices, strict=False), 24)
        ]
        self.store, self.known, self.strangers = store, everyone[:12], everyone[12:]
        for name, visitor in zip(NAMES.split(), self.known, strict=True):
            visitor.name = name
            photos = [read_photo(portrait.path) for portrait in visitor.face.enrolled]
            samples = [faces_in(face, photo, limit=1)[0].sample for photo in photos]
            store.add(name, "", samples + speech_in(voice, visitor.voice.enrolled))
