import runpy
import sys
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


def test_ubuntu_22_04_gets_the_last_numpy_1_and_keeps_its_tools(tmp_path, monkeypatch):
    for name, number in {"numpy": "1.21.5", "transforms3d": "0.3.1", "pytest": "6.2.5"}.items():
        (folder := tmp_path / f"{name}-{number}.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: {number}\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert SCRIPT["held"](Requirement("numpy>=1.26")) == "numpy==1.26.4"
    assert SCRIPT["compatibility_pins"]() == ["transforms3d>=0.4.1", "anyio<4.12"]


def test_the_option_that_old_pip_refuses_goes_by_variable(tmp_path, monkeypatch, capfd):
    (tmp_path / "pip.py").write_text(
        "import os, sys; print(*sys.argv[1:], os.environ['PIP_BREAK_SYSTEM_PACKAGES'])"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(sys, "argv", ["script", "--user", "--break-system-packages"])
    SCRIPT["pip"]("soxr")
    assert capfd.readouterr().out == "install --no-warn-conflicts --user soxr 1\n"
