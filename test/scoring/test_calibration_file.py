import pytest

from personid_ros.errors import InputError
from personid_ros.scoring.calibration import (
    SOURCE_FACTORS,
    Fit,
    load_calibration,
    write_calibration,
)
from personid_ros.scoring.methods import LAYERS, METHODS, layer_for


def test_the_shipped_file_covers_every_back_end_method_and_layer():
    shipped = load_calibration()
    assert shipped.keys() == {"neural", "classic"}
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
    own.evidence |= {name: load_calibration()["neural"].evidence[name] for name in SOURCE_FACTORS}
    assert loaded == {"neural": own, "classic": load_calibration()["classic"]}


@pytest.mark.parametrize("text", ["", "[]", '{"format": 9}', '{"format": 1, "backends": {"x": 1}}'])
def test_another_file_is_refused_by_name(tmp_path, text):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(InputError, match=r"other\.json"):
        load_calibration(str(tmp_path / "other.json"))
