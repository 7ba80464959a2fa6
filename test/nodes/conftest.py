"""People and a store for the tests that run real nodes."""

import os
import shutil
from importlib.util import find_spec

import pytest

from personid_ros.people.store import Store

if not (find_spec("rclpy") and find_spec("personid")):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(scope="module", autouse=True)
def own_domain():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_DOMAIN_ID", str(20 + os.getpid() % 80))
        for name in ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="module")
def models(shared):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PERSONID_MODEL_DIR", str(shared / "models"))
        yield


@pytest.fixture(scope="session")
def enrolled(shared, tmp_path_factory):
    """Twelve enrolled people and twelve strangers."""
    from live_visitors import Visitors

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PERSONID_MODEL_DIR", str(shared / "models"))
        return Visitors(shared / "data", Store(tmp_path_factory.mktemp("store") / "people.db"))


@pytest.fixture(scope="module")
def visitors(enrolled, models):
    return enrolled


@pytest.fixture(scope="module")
def store(visitors, tmp_path_factory):
    """A copy of the store for one module to change."""
    return Store(shutil.copy(visitors.store.path, tmp_path_factory.mktemp("copy")))
