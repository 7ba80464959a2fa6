"""Times the pages of `personid web` with 10,000 people, in Chromium.

Each has three faces and two seconds of speech: the same made-up ones, with templates of their
own. A page is loaded when its pictures have come too. The store needs 2 GB.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Page, expect, sync_playwright

from personid_ros.core.encoder import unit
from personid_ros.face.neural import NeuralFaces
from personid_ros.people.store import Store
from personid_ros.values import SAMPLE_RATE, Sample
from personid_ros.voice.backends import load_voice_encoder
from personid_ros.voice.options import VoiceOptions

HEADER = ("Page", "Server's processor, ms", "Until its HTML, ms", "Until loaded, ms")
_REPEATS = 5
_TIMING = """() => {
    const [page] = performance.getEntriesByType("navigation");
    const pictures = performance.getEntriesByType("resource").map((one) => one.responseEnd);
    return [page.responseEnd, Math.max(page.loadEventEnd, ...pictures)];
}"""
_IN_VIEW_LOADED = """() => [...document.images].every(
    (image) => image.complete || image.getBoundingClientRect().top > innerHeight)"""


def rows(size: int = 10_000) -> Iterator[tuple[object, ...]]:
    """Give the median of five loads of each page."""
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        store = _fill(Store(Path(scratch, "people.db")), size)
        command = [sys.executable, "-m", "personid_ros.cli", "web", "--store", store.path]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = server.stdout.readline().strip()
                yield from _pages(browser.new_page(), address, store, psutil.Process(server.pid))
            finally:
                server.terminate()


def _fill(store: Store, size: int) -> Store:
    draw, voice = np.random.default_rng(0), load_voice_encoder(VoiceOptions(voice_backend="neural"))
    crops, speech = draw.integers(0, 256, (3, 112, 112, 3), np.uint8), draw.random(2 * SAMPLE_RATE)
    faces = [Sample("face", crop, NeuralFaces.key, np.zeros(0)) for crop in crops]
    said = Sample("voice", np.float32(speech), voice.key, np.zeros(0))
    letters = list("abcdeéfghiklmnoöprstuvz")
    with store.transaction():
        for _ in range(size):
            centre = draw.normal(size=128)
            own = [replace(one, vector=unit(2 * centre + draw.normal(size=128))) for one in faces]
            own.append(replace(said, vector=unit(draw.normal(size=192))))
            store.add(*("".join(draw.choice(letters, 7)).title() for _ in range(2)), own)
    return store


def _pages(
    page: Page, address: str, store: Store, server: psutil.Process
) -> Iterator[tuple[object, ...]]:
    def cost() -> float:
        return 1000 * sum(server.cpu_times()[:2])

    def load(url: str, before: Callable[[], object]) -> tuple[float, ...]:
        before()
        began = cost()
        page.goto(url)
        page.wait_for_function(_IN_VIEW_LOADED)
        return cost() - began, *page.evaluate(_TIMING)

    def timed(url: str, before: Callable[[], object] = lambda: None) -> list[str]:
        loads = [load(url, before) for _ in range(_REPEATS)]
        return [f"{statistics.median(column):.0f}" for column in zip(*loads, strict=True)]

    def settle() -> None:
        page.goto(address)
        expect(page.locator("#review")).to_have_count(0, timeout=600_000)

    person_id = store.people()[-1].person_id

    def change() -> None:
        page.wait_for_timeout(1000)
        store.rename(person_id, f"Renamed {time.monotonic()}")

    began = cost()
    yield "People, the first load of all", *(f"{ms:.0f}" for ms in load(address, lambda: None))
    yield "People, while the first check runs", *timed(address)
    settle()
    yield "(the first check, with those loads)", f"{cost() - began:.0f}", "", ""
    yield "People", *timed(address)
    yield "People, sorted by last visit, page 100", *timed(f"{address}&sort=recent&page=100")
    yield "A search", *timed(f"{address}&q=ko")
    yield "A person", *timed(address.replace("/?", f"/people/{person_id}?"))
    yield "People, just after a change", *timed(address, lambda: (settle(), change()))
    yield "The same, while the last change is being checked", *timed(address, change)
