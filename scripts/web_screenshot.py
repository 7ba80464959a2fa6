"""Writes docs/web.png: the Live page of real nodes that watch the demo's two portraits.

It needs Chromium, and the neural models for the same picture.

Example:
  .venv/bin/python scripts/web_screenshot.py
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import expect, sync_playwright
from scipy.io import wavfile

from personid_ros.cli.demo_run import enrol_regular
from personid_ros.evaluation.demo.characters import NEWCOMER, REGULAR
from personid_ros.evaluation.demo.speech import synthesise
from personid_ros.evaluation.simulation.images import Camera, Figure, Look
from personid_ros.evaluation.simulation.jaw import talking
from personid_ros.values import SAMPLE_RATE

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "web.png"
_RATE = 15
_TIMEOUT = 120_000  # ms


def film(folder: Path) -> dict[str, object]:
    """Film the two taking turns, and return the launch arguments that play it again and again."""
    cast = (REGULAR, NEWCOMER)
    turns = [synthesise(one.voice, (one.lines[line],)) for line in (0, 1) for one in cast]
    *starts, seconds = np.cumsum([0, *map(len, turns)]) / SAMPLE_RATE
    figures = []
    for number, place in enumerate((0.28, 0.72)):
        portrait, own = cast[number].portrait(), list(zip(starts, turns, strict=True))[number::2]
        acting = talking(portrait, own)
        figures.append(Figure(portrait, 170, 0.0, seconds, (place, place), acting=acting))
    camera = Camera(figures, Look(), np.random.default_rng(0), shape=(432, 864))
    video, sound, parameters = (folder / name for name in ("room.avi", "room.wav", "loop.yaml"))
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter_fourcc(*"MJPG"), _RATE, (864, 432))
    for time in np.arange(0, seconds, 1 / _RATE):
        writer.write(camera.frame(time))
    writer.release()
    wavfile.write(sound, SAMPLE_RATE, np.concatenate(turns))
    parameters.write_text("/**: {ros__parameters: {loop: true}}")
    return {"camera": video, "microphone": sound, "params_file": parameters}


@contextmanager
def robot() -> Iterator[str]:
    """Run the nodes with one of the two enrolled, and give the address of their pages."""
    with tempfile.TemporaryDirectory() as folder:
        given = {**enrol_regular(Path(folder), "auto"), **film(Path(folder)), "nodes": "all"}
        command = [sys.executable, "-m", "personid_ros.cli", "bringup", "web:=true"]
        command += [f"{name}:={value}" for name, value in given.items()]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as bringup:
            try:
                yield next(line for line in bringup.stdout if line.startswith("http")).strip()
            finally:
                bringup.terminate()


def main() -> None:
    """Wait until both have spoken."""
    with robot() as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1180, "height": 678})
        page.goto(address)
        page.get_by_role("link", name="Live").click()
        spoke = page.locator("#utterances")
        both = re.compile(f"stranger.*{REGULAR.name}", re.DOTALL)
        expect(spoke).to_contain_text(both, timeout=_TIMEOUT)
        # When a third turn has just ended, the picture and the cards agree on who spoke.
        expect(spoke.get_by_role("listitem").nth(2)).to_be_visible(timeout=_TIMEOUT)
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
