import runpy
from importlib.metadata import version
from pathlib import Path

import pytest
from packaging.requirements import Requirement

SCRIPT = runpy.run_path(Path(__file__).parents[1] / "scripts/install_libraries.py")


@pytest.mark.parametrize(
    ("asked", "given"),
    [
        ("numpy>=99", f"numpy=={version('numpy')}"),
        ("scipy>=1", f"scipy=={version('scipy')}"),
        ("scipy>=99", "scipy>=99"),
        ("not-installed>=1", "not-installed>=1"),
    ],
)
def test_what_is_installed_stays_if_it_will_do(asked, given):
    assert SCRIPT["held"](Requirement(asked)) == given


def test_extras_are_left_out():
    assert list(SCRIPT["needed"](["tqdm>=4", 'torch>=2.5; extra == "torch"'])) == ["tqdm"]
