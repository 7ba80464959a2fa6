import json

import numpy as np
import pytest

from personid_ros.errors import InputError
from personid_ros.scoring.calibration import (
    SOURCE_FACTORS,
    Fit,
    load_calibration,
    write_calibration,
)
from personid_ros.scoring.logit import log_odds
from personid_ros.scoring.methods import LAYERS, METHODS, layer_for


def test_the_shipped_file_covers_every_back_end_method_and_layer():
    shipped = load_calibration()
    assert shipped.keys() == {"neural", "classic", "paper"}
    for fit in shipped.values():
        assert fit.evidence.keys() == {*LAYERS[:4], *SOURCE_FACTORS}
        for method in METHODS:
            for layer in LAYERS:
                features = layer_for(layer, method, shipped).features[layer]
                assert fit.confidence[method][layer].keys() == {"1", *features}


def test_a_users_file_replaces_only_its_own_back_end_and_may_lack_the_source_factors(tmp_path):
    own = Fit(evidence={"face/single": {"1": 1.0}})
    write_calibration(tmp_path / "own.json", {"neural": own})
    loaded = load_calibration(str(tmp_path / "own.json"))
    shipped = load_calibration()
    own.evidence |= {name: shipped["neural"].evidence[name] for name in SOURCE_FACTORS}
    assert loaded["neural"].evidence == own.evidence
    assert loaded["classic"].evidence == shipped["classic"].evidence


def first_release(path, backend, widths, term="Score"):
    """Write a file as version 0.1.0 did."""
    fit = {
        "nuisance": {name: np.eye(6, width).tolist() for name, width in widths.items()},
        "evidence": {"face/single": {"1": -10.0, term: 20.0}},
        "confidence": {"default": {"face/single": {"1": 0.2, "Odds": 1.0}}},
    }
    path.write_text(json.dumps({"format": 1, "backends": {backend: fit}}))
    return str(path)


def test_a_file_of_the_first_release_keeps_its_numbers_and_gains_the_fault_models(tmp_path):
    old = first_release(tmp_path / "old.json", "neural", {"face": 128, "voice": 192})
    fit = load_calibration(old)["neural"]
    assert fit.evidence["face/single"] == {"1": -10.0, "Score": 20.0}
    assert (fit.nuisance["voice"] == np.eye(6, 192)).all()
    assert all(any(fit.faults[modality].weights) for modality in ("face", "voice"))


def test_numbers_for_templates_of_another_length_give_way_to_the_shipped_ones(tmp_path, caplog):
    fit = load_calibration(first_release(tmp_path / "old.json", "classic", {"face": 7}))["classic"]
    assert fit.evidence == load_calibration()["classic"].evidence
    assert "run `personid calibrate` again" in caplog.text


def test_a_misspelt_feature_is_refused_rather_than_read_as_zero(tmp_path):
    with pytest.raises(InputError, match=r"own\.json.*no feature 'Blurr'"):
        load_calibration(first_release(tmp_path / "own.json", "neural", {}, "Score*Blurr"))
    with pytest.raises(ValueError, match="no feature 'Blurr'"):
        log_odds({"Blurr": 1.0}, {"Blur": 1.0})


@pytest.mark.parametrize("text", ["", "[]", '{"format": 9}', '{"format": 1, "backends": {"x": 1}}'])
def test_another_file_is_refused_by_name(tmp_path, text):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(InputError, match=r"other\.json"):
        load_calibration(str(tmp_path / "other.json"))
