"""`web:=true` in Chromium, with real nodes that watch the demo's two portraits."""

import re
import runpy
from datetime import date
from pathlib import Path

import pytest
from browser import chromium, expect, fits_the_width, follow, press, visiting
from live_graph import running

from personid_ros import topics
from personid_ros.cli.demo_run import enrol_regular
from personid_ros.evaluation.demo.characters import NEWCOMER, REGULAR
from personid_ros.people import days
from personid_ros.people.directory import entries_in
from personid_ros.people.store import Store
from personid_ros.values import Utterance

pytestmark = pytest.mark.live
SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/web_screenshot.py"))
TIMEOUT = 120.0


def test_watching_enrolling_and_retention(neural, tmp_path, monkeypatch):
    store = Store(enrol_regular(tmp_path, "neural")["store"])
    with monkeypatch.context() as patch:
        patch.setattr(days, "today", lambda: date(2020, 1, 1))
        store.add("Long", "Gone", [])
    given = SCRIPT["film"](tmp_path) | {"microphone": "none", "single_process": True}
    # The portraits make no sound here, and must not be left out as posters.
    given["params_file"].write_text("/**: {ros__parameters: {loop: true, picture_after: 0}}")
    with (
        chromium() as browser,
        running(store=store.path, web=True, forget_after_days=30, **given) as robot,
    ):

        def viewers():
            return robot.node.count_subscribers(topics.DEBUG_IMAGE.name)

        robot.until(lambda: [bool(one.last_seen) for one in entries_in(store)] == [True], TIMEOUT)
        robot.until(lambda: "?key=" in robot.bringup.log, TIMEOUT)
        address = re.search(r"http://127\.0\.0\.1:\d+/\?key=[\w-]+", robot.bringup.log)[0]
        with visiting(browser, address, viewport={"width": 360, "height": 740}) as page:
            expect(page.locator(".name")).to_have_text([REGULAR.name])
            assert viewers() == 0
            watch(page, robot)
            enroll(page, store)
            follow(page, "Live")
            expect(page.locator(".belief.known")).to_have_count(2)
            expect(page.locator("#doctor")).to_contain_text("nodes run in")
            assert fits_the_width(page)
            robot.until(viewers, TIMEOUT)
        robot.until(lambda: not viewers(), TIMEOUT)
        assert robot.bringup.stop() == 0
        assert not re.search("Traceback|Eileen|Grace|Gone", robot.bringup.log)


def watch(page, robot):
    follow(page, "Live")
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 864)
    expect(page.locator(".belief.known")).to_contain_text(
        re.compile(r"Face\s*(very )?strongly for")
    )
    said = Utterance(robot.client.now(), robot.client.now() - 1, "u1", robot.user, 0.5, "<b>Hi")

    def shown():
        robot.client.publish(topics.UTTERANCES(said))
        return page.locator("#utterances q").all_inner_texts() == [said.text]

    robot.until(shown, TIMEOUT)


def enroll(page, store):
    follow(page, "Enrol", within=page.get_by_role("navigation"))
    follow(page, "In front of the robot")
    stranger = page.get_by_label("on the right")
    target = page.locator(f'label[for="{stranger.get_attribute("id")}"]')
    expect(page.locator("#picture")).to_be_visible()
    target.click()
    expect(stranger).to_be_checked()
    page.get_by_label("Name").fill(NEWCOMER.name)
    press(page, "Start")
    expect(page.locator(".advice")).to_have_text(re.compile("Keep talking|Turn your head"))
    press(page, "Cancel")
    expect(page.locator("#progress")).to_contain_text("cancelled")
    assert store.count() == 1
    follow(page, "Try again")
    expect(stranger).to_be_checked()
    page.get_by_label("Name").fill(NEWCOMER.name)
    page.get_by_label("Face only").check()
    press(page, "Start")
    expect(page.locator("#progress .name")).to_have_text(NEWCOMER.name)
