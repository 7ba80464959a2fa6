from pathlib import Path

import numpy as np
import pytest
from skimage.data import astronaut

from personid_ros.core.encoder import unit
from personid_ros.evaluation.trials import gallery_from
from personid_ros.face.photo import faces_in
from personid_ros.graph.configuration import load_options
from personid_ros.graph.pipeline import Pipeline
from personid_ros.papers.faces import BlockDct, NearestNeighbour
from personid_ros.papers.voices import GmmStatistics, SpeakerGmms
from personid_ros.scoring.calibration import load_calibration
from personid_ros.scoring.knn import matcher_class
from personid_ros.scoring.methods import layer_for
from personid_ros.values import SAMPLE_RATE, Sample
from personid_ros.voice.classic import RELEVANCE, ClassicVoices, mfcc

CALIBRATION = load_calibration()


def matcher(encoder, layer, people):
    """Under the default method, which leaves the scores as they are."""
    made = matcher_class(encoder)(
        encoder, layer_for(layer, "default", CALIBRATION), CALIBRATION, neighbours=1
    )
    samples = {
        name: [Sample(encoder.modality, x, encoder.key, encoder.encode(x)) for x in own]
        for name, own in people.items()
    }
    made.set_gallery(gallery_from(samples))
    return made


def buzz(pitch, seed):
    times = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    hiss = np.random.default_rng(seed).normal(0, 0.02, SAMPLE_RATE)
    return (times * pitch % 1 - 0.5 + hiss).astype(np.float32)


def test_the_papers_file_runs_its_recognisers():
    options = load_options(Path(__file__).parents[2] / "config/paper.yaml", {})
    encoders = Pipeline(options).encoders
    assert [type(one) for one in encoders] == [BlockDct, GmmStatistics]
    assert [matcher_class(one) for one in encoders] == [NearestNeighbour, SpeakerGmms]


def test_a_face_that_is_seen_gets_dct_features_as_a_stored_one_does():
    encoder = BlockDct()
    (face,) = faces_in(encoder, np.ascontiguousarray(astronaut()[:, :, ::-1]))
    assert face.sample.vector.shape == (8 * 8 * 5,)
    assert np.array_equal(face.sample.vector, encoder.encode(face.sample.data))


def test_a_faces_score_is_the_plain_cosine_to_the_nearest_template():
    encoder = BlockDct()
    *crops, probe = np.random.default_rng(0).integers(0, 256, (25, 112, 112, 3), np.uint8)
    people = {f"p{n}": crops[2 * n : 2 * n + 2] for n in range(12)}
    vector = encoder.encode(probe)
    nearest = {name: max(encoder.encode(x) @ vector for x in own) for name, own in people.items()}
    listed = matcher(encoder, "face/single", people).rank(0.0, "f", vector, {}).hypotheses
    assert [one.person_id for one in listed] == sorted(nearest, key=nearest.get, reverse=True)[:10]
    assert [one.score for one in listed] == pytest.approx(
        [nearest[one.person_id] for one in listed], abs=1e-5
    )


def test_a_speakers_mixture_is_adapted_to_all_of_their_speech():
    encoder, pieces = GmmStatistics(), [buzz(110, 0), buzz(120, 1)]
    model = encoder.speaker_model(np.array([encoder.encode(piece) for piece in pieces]))
    cepstra, background = np.vstack([mfcc(piece) for piece in pieces]), encoder.background
    shares = background.predict_proba(cepstra)
    total = shares.T @ cepstra + RELEVANCE * background.means_
    assert model.means_ == pytest.approx(total / (shares.sum(0)[:, None] + RELEVANCE), abs=1e-3)


def test_the_statistics_move_no_cosine():
    pieces = buzz(110, 0), buzz(120, 1)
    cosines = [np.dot(*map(one.encode, pieces)) for one in (GmmStatistics(), ClassicVoices())]
    assert cosines[0] == pytest.approx(cosines[1], abs=1e-3)


def test_a_voices_score_is_the_likelihood_of_its_speech_not_of_its_template():
    encoder = GmmStatistics()
    voices = matcher(encoder, "voice/turn", {"low": [buzz(110, 0)], "high": [buzz(230, 1)]})
    misleading = unit(encoder.encode(buzz(110, 0)))
    listed = voices.rank(0.0, "v", misleading, {}, [buzz(230, 2), buzz(230, 3)]).hypotheses
    assert [one.person_id for one in listed] == ["high", "low"]


@pytest.mark.parametrize(
    ("kind", "layer"), [(BlockDct, "face/single"), (GmmStatistics, "voice/turn")]
)
def test_an_empty_store_gives_an_empty_list(kind, layer):
    nbest = matcher(kind(), layer, {}).rank(0.0, "t", np.ones(3, np.float32), {}, [buzz(110, 0)])
    assert nbest.hypotheses == ()
