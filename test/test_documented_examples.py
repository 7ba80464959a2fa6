"""Runs the Python blocks of the manual, each in a folder with the files that they name."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

from personid_ros.evaluation.demo.characters import NEWCOMER, RETURN_LINES
from personid_ros.evaluation.demo.speech import synthesise

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)
EXAMPLES = [
    pytest.param(code, output, id=f"{page.name}-{number}")
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    for number, (code, output) in enumerate(BLOCK.findall(page.read_text("utf-8")), 1)
]


@pytest.fixture
def folder(tmp_path):
    for name, lines in (("grace", NEWCOMER.lines), ("visitor", RETURN_LINES)):
        shutil.copy(NEWCOMER.photo, tmp_path / f"{name}.jpg")
        speech = np.pad(synthesise(NEWCOMER.voice, lines), (0, 16_000))
        wavfile.write(tmp_path / f"{name}.wav", 16_000, speech)
    return tmp_path


def test_there_are_examples():
    assert EXAMPLES


@pytest.mark.parametrize(("code", "output"), EXAMPLES)
def test_example(code, output, folder):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    if output:
        assert done.stdout == output
