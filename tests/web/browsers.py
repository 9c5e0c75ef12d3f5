"""Driving the pages in Chromium. Every wait is for something on the page, never for a time."""

from contextlib import contextmanager

import pytest

PATIENCE = 60_000

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=PATIENCE)


@contextmanager
def opened(browser, server, curator=None):
    """A browser of its own that followed the printed link. No script may fail or be injected."""
    with browser.new_context(base_url=server.url) as context:
        context.set_default_timeout(PATIENCE)
        if curator:
            context.add_cookies([{"name": "ontoloom-curator", "value": curator, "url": server.url}])
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
        page.goto(f"/?token={server.token}")
        assert server.token not in page.url
        yield page
        assert not faults
        assert page.evaluate("window.hacked") is None


@contextmanager
def held_back(page, key, address):
    """Press a key, keep its request from the server during the block, and wait for the answer."""
    held = []
    page.route(address, lambda route: route.continue_() if held else held.append(route))
    page.keyboard.press(key)
    while not held:
        expect(page.locator("main")).to_have_attribute("aria-busy", "true")
    yield
    with page.expect_response(address):
        held[0].continue_()
    settled(page)


def settled(page):
    """Wait until the page takes keys. A new page shows its text before its scripts have run."""
    page.wait_for_load_state()
    expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")


def press(page, key, message=None):
    """Press a key, and wait for what it does and says."""
    settled(page)
    page.keyboard.press(key)
    settled(page)
    if message:
        expect(page.locator("#toast")).to_contain_text(message)
