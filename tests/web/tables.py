"""Starts `ribbit table` as a user does, and plays at it in a real browser."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass

PATIENCE = 60_000  # milliseconds; a busy machine is no failure
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
_LOOK = "[...document.querySelectorAll('.rb-prompt, [aria-pressed]')].map(e => e.outerHTML).join()"
_MARKED = """[
    document.querySelector('[data-ticket]').dataset.ticket,
    [...document.querySelectorAll('[data-open]')].map(e => e.dataset.do),
]"""


def chromium():
    """The browser's path, or None."""
    return os.environ.get("RIBBIT_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")


@contextlib.contextmanager
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium(), args=QUIET)
        try:
            yield launched
        finally:
            launched.close()


@dataclass
class Served:
    process: subprocess.Popen
    url: str
    seats: dict
    spectator: str = ""


@contextlib.contextmanager
def serve(*arguments, state, port=0, errors=None):
    command = [sys.executable, "-m", "ribbit", "table", *map(str, arguments), "--no-open", "--json"]
    environment = {**os.environ, "RIBBIT_STATE": str(state)}
    environment.pop("PYTEST_CURRENT_TEST", None)  # or NiceGUI behaves otherwise
    with subprocess.Popen(
        [*command, "--port", str(port)], stdout=subprocess.PIPE, stderr=errors, env=environment, text=True
    ) as process:
        try:
            yield Served(process, **json.loads(process.stdout.readline()))
        finally:
            process.kill()


def visit(launched, link, size=DESKTOP, prepare=None, **settings):
    """A page in a browser context of its own, which shares nothing with another."""
    context = launched.new_context(viewport=size, **{"reduced_motion": "reduce", **settings})
    context.set_default_timeout(PATIENCE)
    page = context.new_page()
    if prepare:
        prepare(page)
    return go(page, link)


def go(page, link):
    page.goto(link)
    page.wait_for_function("window.did_handshake")
    return page


def status(page):
    return page.locator(".rb-prompt [role=status] h2").inner_text()


def ticket(page):
    return page.locator("[data-ticket]").get_attribute("data-ticket")


def is_asked(page):
    return page.locator(".rb-yours").count() > 0


def click(page, locator):
    """And wait until the server has answered."""
    before = page.evaluate(_LOOK)
    locator.click()
    page.wait_for_function(f"before => {_LOOK} !== before", arg=before)


def deed(page, name):
    return page.locator(f"[data-do={json.dumps(name)}]")


def click_a_move(page, choose):
    """Clicks on what is marked until a move is made. `choose` picks one of a list of deeds."""
    before, marked = now, _ = page.evaluate(_MARKED)
    while now == before:
        click(page, deed(page, choose(marked)))
        now, marked = page.evaluate(_MARKED)


def type_move(page, move):
    box = page.get_by_role("textbox", name="Move")
    box.fill(move)
    click(page, page.get_by_role("button", name="Go", exact=True))
