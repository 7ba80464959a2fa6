"""Keeps every test away from the user's own folders and from the model hub."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from personid_ros.core.threads import limit_thread_pools

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # Not a fixture: libraries read these when they are imported, which is during collection.
    home = tempfile.TemporaryDirectory(prefix="personid-test-")
    config.add_cleanup(home.cleanup)
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "HF_HOME", "ROS_HOME"):
        os.environ[name] = str(Path(home.name, name.lower()))
    for name in ("PERSONID_MODEL_DIR", "HF_HUB_CACHE", "HF_TOKEN", "ROS_LOG_DIR"):
        os.environ.pop(name, None)
    os.environ.update(HF_HUB_OFFLINE="1", ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
    limit_thread_pools()


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if "shared" in getattr(item, "fixturenames", ()):
            item.add_marker("data")
        if item.path.parent.name in ("nodes", "examples"):
            item.add_marker("live")


@pytest.fixture(scope="session")
def shared():
    """The folder of test data and models beside the repository."""
    if not (SHARED / "data").is_dir():
        stop = pytest.fail if os.environ.get("PERSONID_REQUIRE_SHARED") else pytest.skip
        stop("needs the data and models in ../shared")
    return SHARED


@pytest.fixture
def neural(shared, monkeypatch):
    """Makes the neural models available, to this process and its children."""
    monkeypatch.setenv("PERSONID_MODEL_DIR", str(shared / "models"))
