"""Drives the Chromium that is on the PATH."""

import os
import shutil
from contextlib import contextmanager

import pytest

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
# In milliseconds. Only a failing test waits this long.
TIMEOUT = 120_000
expect.set_options(timeout=TIMEOUT)


@contextmanager
def chromium():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("PERSONID_REQUIRE_SHARED") else pytest.skip)(
            "needs Chromium"
        )
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def visiting(browser, address, **settings):
    """Give a page, whose scripts must not fail, and which must ask no other server for anything."""
    origin, faults = address.partition("/?")[0], []
    with browser.new_context(**settings) as context:
        context.set_default_timeout(TIMEOUT)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line))
        page.on(
            "request", lambda one: origin in one.url or one.url[:5] == "data:" or faults.append(one)
        )
        page.goto(address)
        yield page
    assert not faults


def follow(page, name, role="link", within=None):
    """Click what leads to another page, and wait until that page's scripts have run."""
    with page.expect_navigation():
        (within or page).get_by_role(role, name=name, exact=True).click()


def press(page, name):
    follow(page, name, "button")


def fits_the_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
