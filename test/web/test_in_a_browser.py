"""Every job that needs no graph, in Chromium, against `personid web` as a user starts it."""

import shutil
import signal
import subprocess
import sys
import threading
from dataclasses import replace
from datetime import date
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest
from browser import chromium, expect, fits_the_width, follow, press, visiting
from scipy.io import wavfile

from personid_ros.evaluation.demo.characters import ENROLMENT_LINES, NEWCOMER, REGULAR
from personid_ros.evaluation.demo.speech import synthesise
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.face.photo import faces_in
from personid_ros.media.images import read_photo
from personid_ros.people import days
from personid_ros.people.samples import samples_of
from personid_ros.people.store import Store
from personid_ros.values import SAMPLE_RATE
from personid_ros.voice.backends import load_voice_encoder
from personid_ros.voice.options import VoiceOptions
from personid_ros.voice.recording import speech_in
from personid_ros.web.uploads import MOST_FILES

pytestmark = pytest.mark.live
MARKUP = '<img src=x> "Zoë" &amp; {{7*7}}'


class Server(NamedTuple):
    address: str
    store: Store


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("web") / "people.db")
    command = [sys.executable, "-m", "personid_ros.cli", "web", "--store", store.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process.stdout.readline().strip(), store)
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0


@pytest.fixture(scope="module")
def speech():
    return synthesise(REGULAR.voice, ENROLMENT_LINES)


@pytest.fixture(scope="module")
def samples(speech):
    """Eileen's face, Grace's face, and Eileen's speech."""
    face = load_face_encoder(FaceOptions(face_backend="classic"))
    voice = load_voice_encoder(VoiceOptions(voice_backend="classic"))
    faces = [faces_in(face, read_photo(one.photo))[0].sample for one in (REGULAR, NEWCOMER)]
    return *faces, speech_in(voice, speech)


@pytest.fixture
def store(server):
    for person in server.store.people():
        server.store.forget(person.person_id)
    return server.store


@pytest.fixture
def people(store, samples):
    eileen, grace, speech = samples
    return store.add("Eileen", "Collins", [eileen, *speech]), store.add("Grace", "Hopper", [grace])


@pytest.fixture
def page(browser, server, store, request):
    if "people" in request.fixturenames:
        request.getfixturevalue("people")
    with visiting(browser, server.address) as page:
        yield page


def names(store):
    return [person.name for person in store.people()]


def file_row(page, name):
    return page.locator("#result li").filter(has_text=name)


def test_a_folder_is_enrolled_from_the_empty_page(page, store, speech, tmp_path):
    for character in (REGULAR, NEWCOMER):
        (folder := tmp_path / "lab" / character.name).mkdir(parents=True)
        shutil.copy(character.photo, folder)
    wavfile.write(tmp_path / "lab" / REGULAR.name / "hello.wav", SAMPLE_RATE, speech)
    (folder / "broken.jpg").write_text("no photo")
    (folder / "notes.txt").write_text("no photo")
    follow(page, "Enrol from files")
    page.get_by_label("Choose a folder").set_input_files(tmp_path / "lab")
    page.get_by_role("button", name="Enrol").click()
    expect(file_row(page, "astronaut.png")).to_contain_text("Kept 1 face")
    expect(file_row(page, "hello.wav")).to_contain_text("recordings")
    expect(file_row(page, "broken.jpg")).to_contain_text("Not an image")
    expect(file_row(page, "notes.txt")).to_contain_text("Not used")
    assert [(one.name, one.has_voice) for one in store.people()] == [
        (REGULAR.name, True),
        (NEWCOMER.name, False),
    ]


def test_dropped_files_outlast_a_refusal(page, store):
    def drop(files):
        page.evaluate(
            """files => {
                const dataTransfer = new DataTransfer();
                for (const [name, bytes] of files)
                    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
                document.dispatchEvent(new DragEvent("drop", {dataTransfer}));
            }""",
            files,
        )
        expect(page.locator("output")).to_be_visible()
        page.get_by_role("button", name="Enrol").click()

    follow(page, "Enrol")
    drop([["a.jpg", [0]]] * (MOST_FILES + 1))
    expect(page.locator("#result")).to_contain_text(f"at most {MOST_FILES} files")
    page.get_by_role("button", name="Clear").click()
    drop([["IMG_1.jpg", list(NEWCOMER.photo.read_bytes())]])
    expect(page.locator("#result")).to_contain_text("Type their name")
    page.get_by_label("Name", exact=True).fill(NEWCOMER.name)
    page.keyboard.press("Enter")
    expect(file_row(page, "IMG_1.jpg")).to_contain_text("Kept 1 face")
    assert names(store) == [NEWCOMER.name]


def test_people_are_pictured_searched_and_sorted(page, store, people):
    store.mark_seen([people[1].person_id])
    page.get_by_label("Sort by").select_option("recent")
    press(page, "Show")
    expect(page.locator(".name")).to_have_text([NEWCOMER.name, REGULAR.name])
    expect(page.locator(".person").first).to_contain_text("Seen ")
    expect(page.locator(".portrait").first).to_have_js_property("naturalWidth", 112)
    page.get_by_label("Search by name").fill("colli")
    press(page, "Show")
    expect(page.locator(".name")).to_have_text([REGULAR.name])


def test_a_recording_plays_and_a_wrong_photo_is_flagged_and_removed(page, store, people, samples):
    eileen = people[0].person_id
    own = [replace(samples[0], data=samples[0].data // 2 + step) for step in (1, 2)]
    store.add_samples(eileen, [*own, samples[1]])
    follow(page, REGULAR.name)
    recording = page.get_by_label("Recording 1", exact=True)
    recording.evaluate("audio => { audio.playbackRate = 8; return audio.play() }")
    expect(recording).to_have_js_property("ended", value=True)
    expect(page.get_by_text(f"One face looks like {NEWCOMER.name}")).to_be_visible()
    before = [sample.sample_id for sample in samples_of(store, eileen)]
    for answer in (partial(follow, page, "Cancel"), partial(press, page, "Remove")):
        assert len(samples_of(store, eileen)) == len(before)
        follow(page, "Remove face 4")
        answer()
    assert {sample.sample_id for sample in samples_of(store, eileen)} == {*before} - {max(before)}


def test_files_are_added_and_undone(page, store, people, tmp_path):
    wavfile.write(tmp_path / "hello.wav", SAMPLE_RATE, synthesise(NEWCOMER.voice, NEWCOMER.lines))
    store.forget(people[0].person_id)
    follow(page, NEWCOMER.name)
    page.get_by_label("Choose files").set_input_files(tmp_path / "hello.wav")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_label("Recording 1", exact=True)).to_be_visible()
    follow(page, "Undo")
    assert store.people()[0].has_voice
    press(page, "Undo")
    assert store.people() == people[1:]


def test_a_duplicate_is_flagged_and_merged(page, store, people, samples):
    store.add("Grace", "Hoper", [samples[1]], typed=False)
    page.reload()
    follow(page, "Show only them")
    expect(page.locator(".name")).to_have_text(["Grace Hoper", NEWCOMER.name])
    follow(page, "Grace Hoper")
    follow(page, "Merge…")
    follow(page, NEWCOMER.name)
    follow(page, "Keep the other name instead")
    press(page, "Merge")
    assert store.people() == people


def test_rename_export_and_forget_by_keyboard_alone(page, store, people, tmp_path):
    def tab_to(target):
        for _ in range(40):
            if target.evaluate("element => element === document.activeElement"):
                return
            page.keyboard.press("Tab")
        pytest.fail(f"the keyboard does not reach {target}")

    def enter(role, name):
        tab_to(page.get_by_role(role, name=name, exact=True))
        with page.expect_download() if name == "Export" else page.expect_navigation() as result:
            page.keyboard.press("Enter")
        return result.value

    enter("link", NEWCOMER.name)
    tab_to(page.get_by_role("textbox"))
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(MARKUP)
    enter("button", "Rename")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    enter("button", "Export").save_as(tmp_path / "export.db")
    assert names(Store(tmp_path / "export.db")) == [MARKUP]
    enter("link", "Forget…")
    expect(page.get_by_role("link", name="Cancel")).to_be_focused()
    enter("button", "Forget")
    expect(page.get_by_role("status")).to_have_text("The person was forgotten.")
    assert names(store) == [REGULAR.name]


def test_the_absent_are_listed_and_then_forgotten(page, store, people, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(days, "today", lambda: date(2020, 1, 1))
        store.add("Long", "Gone", [])
    follow(page, "Forget the absent…")
    page.get_by_label("Days without a visit").fill("30")
    press(page, "List them")
    expect(page.locator(".name")).to_have_text(["Long Gone"])
    press(page, "Forget 1 person")
    assert store.people() == people


def test_the_pages_fit_a_phone_and_a_tablet(page, store, people):
    store.rename(people[0].person_id, name := "W" * 150)
    page.reload()
    for link in ("Enrol", "People", name, "Forget…"):
        follow(page, link)
        for width in (320, 768):
            page.set_viewport_size({"width": width, "height": 700})
            assert fits_the_width(page), (link, width)


def test_another_site_can_neither_read_nor_change(page, server, store, people, tmp_path):
    """It is on another port of this computer, and even has the key."""
    person = server.address.replace("/?", f"/people/{people[0].person_id}/%s?")
    (tmp_path / "index.html").write_text(
        f'<img src="{person % "portrait"}"><iframe src="{server.address}"></iframe>'
        f'<form method="post" action="{person % "forget"}"><button>Go</button></form>'
    )
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        other = page.context.new_page()
        other.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
        assert other.locator("img").evaluate("image => image.naturalWidth") == 0
        assert not other.evaluate("url => fetch(url).then(() => true, () => false)", server.address)
        assert REGULAR.name not in other.frames[1].content()
        press(other, "Go")
        expect(other.locator("body")).to_contain_text("another site")
    assert (store.people(), page.context.cookies()) == (people, [])
