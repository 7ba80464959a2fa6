"""The application's guards and refusals, in this process."""

import io
import re
import socket
import subprocess
import sys
import tempfile
from argparse import Namespace

import numpy as np
import pytest

from personid_ros import topics
from personid_ros.cli.arguments import encoders_from
from personid_ros.cli.main import build_parser
from personid_ros.errors import InputError
from personid_ros.evaluation.demo.characters import NEWCOMER, REGULAR
from personid_ros.graph.launch import plan
from personid_ros.people.store import Store
from personid_ros.values import Candidate, People, Presence, Reset, Sample, UserId, Utterance
from personid_ros.web import live_view
from personid_ros.web.app import LARGEST_REQUEST, create_app
from personid_ros.web.security import KEY_VARIABLE, choose_key
from personid_ros.web.server import serve
from personid_ros.web.site import Site
from personid_ros.web.uploads import LIMITS, MOST_FILES

KEY = "k" * 32
MARKUP = "<i>\"'{{7*7}}"
PHOTO = NEWCOMER.photo.read_bytes()


@pytest.fixture
def site(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    site = Site(Store(tmp_path / "people.db"), encoders_from(Namespace(backend="classic")))
    # These tests stay out of the graph, and feed the view themselves.
    view = live_view.LiveView()
    monkeypatch.setattr(site.link, "watch", lambda: view)
    monkeypatch.setattr(site.doctor, "request", lambda _: False)
    yield site
    assert not list(scratch.iterdir())


@pytest.fixture
def client(site):
    return create_app(site, KEY).test_client()


@pytest.fixture
def routes(site, client):
    """Every method and path, filled in for two people who have markup for a name."""
    crop = Sample("face", np.zeros((112, 112, 3), np.uint8), "old", np.float32([1]))
    one, other = (site.store.add(MARKUP, "", [crop], encounter="e1") for _ in range(2))
    values = {"person_id": one.person_id, "duplicate_id": other.person_id, "sample_id": "1"}
    values |= {"encounter": "e1", "filename": "style.css"}
    return [
        (method, re.sub(r"<(?:\w+:)?(\w+)>", lambda found: values[found[1]], rule.rule))
        for rule in client.application.url_map.iter_rules()
        for method in rule.methods - {"OPTIONS"}
    ]


def upload(client, files, **fields):
    sent = [(io.BytesIO(data), name) for name, data in files]
    return client.post(f"/enroll?key={KEY}", data={"files": sent, **fields})


@pytest.mark.parametrize(
    ("key", "headers"),
    [
        ("", {}),
        (KEY[:-1], {}),
        ("é", {}),
        (KEY, {"Host": "rebound.example"}),
        (KEY, {"Sec-Fetch-Site": "cross-site"}),
        (KEY, {"Sec-Fetch-Site": "same-site"}),
        (KEY, {"Origin": "http://localhost:9"}),
        (KEY, {"Origin": "null"}),
    ],
)
def test_every_address_refuses_outsiders_and_gives_no_key_away(site, client, routes, key, headers):
    before = site.store.path.read_bytes()
    for method, path in [*routes, ("GET", "/nowhere")]:
        response = client.open(path, method=method, query_string={"key": key}, headers=headers)
        assert (response.status_code, KEY in response.text) == (403, False), path
    assert site.store.path.read_bytes() == before


def test_looking_changes_nothing_is_not_cached_and_shows_names_as_text(site, client, routes):
    before, person_id = site.store.path.read_bytes(), site.store.people()[0].person_id
    candidates = (Candidate(person_id, MARKUP, "", 1.0),)
    known = UserId(0.0, "known", person_id, MARKUP, hypotheses=candidates, presence=Presence("f1"))
    site.link.watch().take(topics.USER(known))
    site.link.watch().take(topics.PEOPLE(People(0.0, (known,))))
    site.link.watch().take(topics.UTTERANCES(Utterance(1.0, 0.0, "u1", known, 1.0, MARKUP)))
    shown = 0
    for method, path in routes:
        if method != "POST":
            with client.open(path, method=method, query_string={"key": KEY}) as response:
                assert response.status_code < 400, path
                assert response.cache_control.no_store or path.startswith("/static")
                assert not re.search(rb"<i>|(src|href|action)=\"(https?:|//)", response.data), path
                shown += b"&lt;i&gt;&#34;&#39;{{7*7}}" in response.data
    assert shown >= 7
    assert site.store.path.read_bytes() == before


def test_a_link_from_another_site_opens(client):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.get(f"/?key={KEY}", headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("path", "data", "status", "words"),
    [
        ("/people/p0/forget", {}, 404, "forgotten or merged"),
        (f"/people/{{0}}/samples/{10**30}/remove", {}, 404, "no such page"),
        ("/people/{0}/samples/2/remove", {}, 404, "no such page"),
        ("/people/{0}/rename", {"name": "?"}, 400, "at least one letter"),
        ("/people/{0}/merge/{0}", {}, 400, "with themselves"),
        ("/people/{0}/undo/e2", {}, 400, "holds nothing"),
        ("/people/{0}/files", {}, 400, "Choose some photos"),
        ("/prune", {"days": "0", "listed": "p0"}, 400, "from 1 to"),
        ("/prune", {"days": "x"}, 400, "whole number"),
        ("/enroll/live", {"name": "Ann", "track": "gone"}, 400, "Pick someone"),
    ],
)
def test_a_bad_request_gets_its_reason(site, client, routes, path, data, status, words):
    before = site.store.path.read_bytes()
    response = client.post(f"{path.format(site.store.people()[0].person_id)}?key={KEY}", data=data)
    assert (response.status_code, words in response.text) == (status, True)
    assert site.store.path.read_bytes() == before


def test_a_long_list_has_pages(site, client):
    with site.store.transaction():
        for number in range(50):
            site.store.add("Person", f"{number:02}", [])
    pages = [client.get(f"/?key={KEY}&page={page}").text for page in ("x", 2, 99)]
    assert [len(re.findall(r"Person \d\d", text)) for text in pages] == [48, 2, 2]


def test_a_damaged_store_is_named(site, client):
    site.store.path.write_text("no store")
    response = client.get(f"/?key={KEY}")
    assert (response.status_code, "not a personid store" in response.text) == (503, True)


def test_an_upload_past_the_limits_is_refused(site, client):
    answers = [upload(client, [("a.jpg", b"x")] * (MOST_FILES + more)) for more in (1, 100)]
    too_long = {"CONTENT_LENGTH": str(LARGEST_REQUEST + 1)}
    answers.append(client.post(f"/enroll?key={KEY}", data={"a": ""}, environ_overrides=too_long))
    assert [LIMITS in answer.text for answer in answers] == [True] * 3
    assert not site.store.path.exists()


KILLED_IN_AN_UPLOAD = """
import os, signal, sys
from personid_ros.people.store import Store
from personid_ros.web.site import Site

with Site(Store(sys.argv[1]), None).upload() as upload:
    (upload.root / "Jane Miller.jpg").write_bytes(b"a face")
    print(upload.root, flush=True)
    os.killpg(0, signal.SIGKILL)
"""


def test_a_server_that_is_killed_leaves_no_upload_behind(tmp_path, monkeypatch):
    (scratch := tmp_path / "a b").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    command = [sys.executable, "-c", KILLED_IN_AN_UPLOAD, tmp_path / "people.db"]
    # This returns once the output is closed by every process that has inherited it.
    server = subprocess.run(command, stdout=subprocess.PIPE, start_new_session=True, check=False)
    assert server.stdout.startswith(bytes(scratch))
    assert not list(scratch.iterdir())


def test_odd_paths_stay_in_the_upload_and_stop_no_other_file(site, client, tmp_path):
    odd = ["../../up.jpg", f"{tmp_path}/absolute.jpg", "x" * 300 + ".jpg", "a/" * 99 + "deep.jpg"]
    files = [(name, b"x") for name in odd] + [("empty.jpg", b""), ("a.jpg", b"x"), ("a.jpg", PHOTO)]
    text = upload(client, files, name=NEWCOMER.name).text
    assert (text.count(">Not used<"), text.count(">Used<")) == (6, 1)
    assert "personid-upload" not in text
    assert sorted(path.name for path in tmp_path.iterdir()) == ["people.db", "scratch"]


def test_enrolment_has_the_command_lines_checks_and_choices(site, client):
    named = [
        (f"{one.name}{one.photo.suffix}", one.photo.read_bytes()) for one in (REGULAR, NEWCOMER)
    ]
    assert "2 of 2 people" in upload(client, named).text
    assert "adds little" in upload(client, [("a.jpg", PHOTO)], name=NEWCOMER.name).text
    assert "“A new person” ticked" in upload(client, [("a.jpg", PHOTO)], name="Twin").text
    assert (
        "No face is to be kept" in upload(client, [("a.jpg", PHOTO)], name="X", only="voice").text
    )
    upload(client, [("a.jpg", PHOTO)], name="Twin", new="on")
    upload(client, [], name="Cher", only="name")
    assert [one.name for one in site.store.people()] == [
        REGULAR.name,
        NEWCOMER.name,
        "Twin",
        "Cher",
    ]
    with client.post(f"/export?key={KEY}") as response:
        (copy := site.store.path.with_name("copy.db")).write_bytes(response.data)
    assert Store(copy).people() == site.store.people()


def test_the_live_view_keeps_revisions_and_drops_what_is_reset_or_stale(monkeypatch):
    monkeypatch.setattr(live_view, "_STALE", 1e9)
    view = live_view.LiveView()
    view.take(topics.USER(UserId(0.0)))
    for stamp, name, text in [(1.0, "a", ""), (2.0, "b", "later"), (1.0, "a", "revised")]:
        view.take(topics.UTTERANCES(Utterance(stamp, 0.0, name, UserId(0.0), 1.0, text)))
    assert [one.text for one in view.snapshot().utterances] == ["later", "revised"]
    view.take(topics.RESET(Reset(3.0)))
    assert view.snapshot() == live_view.Snapshot(running=True)
    monkeypatch.setattr(live_view, "_STALE", 0.0)
    assert not view.snapshot().running


def test_the_key_is_new_each_time_unless_a_long_one_is_set(monkeypatch):
    assert choose_key() != choose_key()
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    assert choose_key() == KEY
    monkeypatch.setenv(KEY_VARIABLE, "1234")
    with pytest.raises(InputError, match="20 to 200"):
        choose_key()


def test_a_port_in_use_or_an_empty_host_is_refused(site):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="in use"):
        serve(site, *taken.getsockname(), print)
    with pytest.raises(InputError, match="the host must be"):
        serve(site, "", 0, print)


def test_the_launcher_starts_it_on_loopback_with_the_graphs_settings():
    assert "web" not in [process.name for process in plan({})]
    given = {"web": "true", "store": "-a b.db", "voice_backend": "classic", "namespace": "r1"}
    command = plan(given | {"single_process": "true"})[-1].command
    args = build_parser("web").parse_args([*command[3:], "-r", "__ns:=/r1/personid"])
    assert (args.host, str(args.store), args.namespace) == ("127.0.0.1", "-a b.db", "r1")
    assert args.parameters == {"face_id": {}, "voice_id": {"voice_backend": "classic"}}


def test_no_other_command_imports_the_webs_libraries():
    code = (
        "import sys; from personid_ros.cli.main import COMMANDS, build_parser;"
        "[build_parser(name) for name in COMMANDS]; print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"flask", "waitress", "werkzeug"}.isdisjoint(modules)
