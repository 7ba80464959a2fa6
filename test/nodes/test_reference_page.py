import runpy
from pathlib import Path


def test_the_reference_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/reference.py"))
    page = script["PAGE"].read_text("utf-8")
    assert page == script["reference"](), "run scripts/reference.py"
