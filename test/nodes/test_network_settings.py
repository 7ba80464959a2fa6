import os
from pathlib import Path

import pytest

from personid_ros.nodes.network import reaching
from personid_ros.share import installed_path

PROFILE, RANGE = "FASTRTPS_DEFAULT_PROFILES_FILE", "ROS_AUTOMATIC_DISCOVERY_RANGE"


def test_a_profile_of_the_users_own_is_kept_with_a_warning(tmp_path, monkeypatch, caplog):
    (own := tmp_path / "own.xml").write_text("<profiles/>")
    monkeypatch.setenv(PROFILE, str(own))
    monkeypatch.setenv(RANGE, "SUBNET")
    with reaching("local", sends_images=False):
        assert (os.environ[PROFILE], os.environ[RANGE]) == (str(own), "LOCALHOST")
    assert "your own DDS profile" in caplog.text


def test_exporting_the_shipped_profile_for_a_driver_leaves_the_graph_local(monkeypatch):
    monkeypatch.setenv(PROFILE, str(installed_path("config/fastdds.xml")))
    with reaching("local", sends_images=True):
        assert '"local" is_default_profile="true"' in Path(os.environ[PROFILE]).read_text()


@pytest.mark.parametrize(("network", "localhost_only"), [("local", "1"), ("subnet", None)])
def test_humble_gets_its_own_variable_and_all_is_put_back(monkeypatch, network, localhost_only):
    monkeypatch.setenv("ROS_DISTRO", "humble")
    monkeypatch.setenv("ROS_STATIC_PEERS", "localhost")
    before = dict(os.environ)
    with reaching(network, sends_images=False):
        assert os.environ.get("ROS_LOCALHOST_ONLY") == localhost_only
        assert ("ROS_STATIC_PEERS" in os.environ) == (network == "subnet")
    assert os.environ == before
