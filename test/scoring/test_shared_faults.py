"""Real people, enrolled and seen through one faulty sensor. The shipped numbers know them."""

from dataclasses import replace

import cv2
import numpy as np
import players
import pytest
from scipy.signal import butter, sosfilt

from personid_ros import topics
from personid_ros.core.encoder import unit
from personid_ros.errors import InputError
from personid_ros.evaluation.demo.characters import NEWCOMER
from personid_ros.evaluation.demo.speech import synthesise
from personid_ros.evaluation.simulation.audio_faults import AUDIO_FAULTS
from personid_ros.evaluation.simulation.conditions import CONDITIONS
from personid_ros.evaluation.simulation.faults import UNFITTED, Fault, fitted_faults
from personid_ros.evaluation.simulation.image_faults import IMAGE_FAULTS
from personid_ros.evaluation.trials import gallery_from
from personid_ros.face.quality import crop_quality
from personid_ros.people.enrollment import enroll_files
from personid_ros.people.extraction import InMemory
from personid_ros.people.store import Store
from personid_ros.scoring.calibration import load_calibration
from personid_ros.scoring.knn import Matcher
from personid_ros.scoring.layer import LlrLayer
from personid_ros.values import MODALITIES, SAMPLE_RATE, Frame, SampleRequest, Sound
from personid_ros.voice.options import VoiceOptions
from personid_ros.voice.recording import speech_in
from personid_ros.voice.stage import VoiceId

CAMERAS = {
    "blurred": lambda crop: cv2.GaussianBlur(crop, (0, 0), 4.5),
    "upside down": lambda crop: crop[::-1, ::-1].copy(),
    "overexposed": Fault("overexposure", 0.7).on_image,
    "striped": Fault("interference", 0.9).on_image,
}
BAND = butter(6, [300, 3400], "bandpass", fs=SAMPLE_RATE, output="sos")
MICROPHONES = {
    "telephone": lambda audio: sosfilt(BAND, audio).astype(np.float32),
    "clipped": lambda audio: np.clip(audio * 100, -1, 1),
}


KNOWN = np.log(0.995 / 0.005)  # the LLR that names the only person in a store


def matcher_for(encoder, gallery):
    calibration = load_calibration()
    layer = LlrLayer(f"{encoder.modality}/sequence", "default", calibration)
    matcher = Matcher(encoder, layer, calibration, neighbours=8)
    matcher.set_gallery(gallery)
    return matcher


@pytest.mark.parametrize("backend", ["neural", "classic"])
@pytest.mark.parametrize("fault", CAMERAS)
def test_an_old_store_of_faulty_faces_names_no_stranger(shared, neural, tmp_path, fault, backend):
    cache = players.feature_cache(shared, backend)
    encoder = cache.tracker.encoder
    people = [cache.enrolment(face) for face in players.dataset(shared).faces]
    seen = [CAMERAS[fault](samples[-1].data) for samples in people]
    probes = [(*encoder.assess(crop), crop_quality(crop)) for crop in seen]
    for owner, (sample, *_) in enumerate(people):
        crop, store = CAMERAS[fault](sample.data), Store(tmp_path / f"{owner}.db")
        vector = unit(encoder.encode(crop)[:128])
        store.add("Ada", "", [replace(sample, data=crop, encoder="sface-2021dec", vector=vector)])
        matcher = matcher_for(encoder, store.gallery([encoder]))
        for vector, faint, quality in probes[:owner] + probes[owner + 1 :]:
            (best,) = matcher.rank(0.0, "f", vector, quality | {"Faint": faint}).hypotheses
            assert best.face < KNOWN


@pytest.mark.parametrize(("fault", "fewest"), [("telephone", 7), ("clipped", 0)])
def test_a_faulty_microphone_names_no_stranger_and_a_telephone_its_own_people(
    shared, neural, fault, fewest
):
    encoder, voices = (
        players.feature_cache(shared).segmenter.encoder,
        players.dataset(shared).voices,
    )
    heard = [speech_in(encoder, MICROPHONES[fault](one.test[: 6 * SAMPLE_RATE])) for one in voices]
    probes = [unit(np.sum([sample.vector for sample in samples], axis=0)) for samples in heard]
    llrs = []
    for voice in voices:
        gallery = gallery_from({"ada": speech_in(encoder, MICROPHONES[fault](voice.enrolled))})
        matcher = matcher_for(encoder, gallery)
        lists = [matcher.rank(0.0, "v", one, {"Short": 0.15, "Noise": 0.3}) for one in probes]
        llrs.append([nbest.hypotheses[0].voice for nbest in lists])
    named = np.array(llrs) > KNOWN
    assert named.sum() == named.trace() >= fewest


def test_one_synthetic_voice_is_not_taken_for_another(shared, neural):
    """No fitting has heard eSpeak, whose voices reach cosines of 0.9 with each other."""
    encoder = players.feature_cache(shared).segmenter.encoder
    ada, stranger = (
        speech_in(encoder, synthesise(voice, NEWCOMER.lines)) for voice in ("en-us+f2", "en+f5")
    )
    probe = unit(np.sum([sample.vector for sample in stranger], axis=0))
    matcher = matcher_for(encoder, gallery_from({"ada": ada}))
    (best,) = matcher.rank(0.0, "v", probe, {"Short": 0.15, "Noise": 0.0}).hypotheses
    assert best.score > 0.7
    assert best.voice < KNOWN


def ruined(shared, modality):
    dataset = players.dataset(shared)
    if modality == "voice":
        return Fault("quantisation", 0.9).on_audio(dataset.voices[0].enrolled[: 5 * SAMPLE_RATE])
    return Fault("pixelation", 1.6).on_image(cv2.imread(str(dataset.faces[0].enrolled[0].path)))


@pytest.mark.parametrize("modality", MODALITIES)
def test_enrolment_refuses_a_useless_file_and_says_why(shared, neural, tmp_path, modality):
    cache, store = players.feature_cache(shared), Store(tmp_path / "people.db")
    encoders = cache.tracker.encoder, cache.segmenter.encoder
    with pytest.raises(InputError, match=r"the file: its \w+ is too .* to tell one person from"):
        enroll_files(store, encoders, "Ada", [InMemory("the file", ruined(shared, modality))])
    assert not store.people()


def test_a_live_enrolment_gets_advice_in_place_of_a_useless_face(shared, neural):
    robot, pixels = players.Robot(shared, enrolled=0), ruined(shared, "face")
    robot.play([topics.IMAGE(Frame(0.0, lambda: pixels))])
    request = SampleRequest(0.0, robot.on(topics.FACE_SINGLE)[-1].track)
    ((_, offered),) = robot.pipeline.send(topics.SAMPLE_REQUEST(request))
    assert not offered.samples
    assert offered.advice


def test_a_live_enrolment_gets_advice_in_place_of_useless_speech(shared, neural):
    segmenter = players.feature_cache(shared).segmenter
    stage = VoiceId(segmenter, VoiceOptions(), load_calibration())
    published = stage.on_sound(Sound(0.0, ruined(shared, "voice"))) + stage.tick(60.0)
    track = next(value.track for topic, value in published if topic is topics.VOICE_TURN)
    ((_, offered),) = stage.on_sample_request(SampleRequest(0.0, track))
    segmenter.reset()
    assert (offered.samples, offered.advice) == ((), "unclear_sound")


def test_evaluation_stages_every_fault_that_fitting_leaves_out():
    sensors = (one.look or one.acoustics for one in CONDITIONS.values())
    assert {sensor.fault.kind for sensor in sensors if sensor.fault} > set(UNFITTED)
    fitted = {fault.kind for modality in MODALITIES for fault in fitted_faults(modality)}
    assert fitted == {*IMAGE_FAULTS, *AUDIO_FAULTS} - set(UNFITTED)
