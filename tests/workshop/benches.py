"""Starts `ribbit workshop` as a user does, and works in it with a real browser.

`PYTHONPATH=tests python tests/workshop/benches.py` makes the tutorial's screenshots again.
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from playwright.sync_api import expect

from web.tables import PATIENCE, browser, visit

PICTURES = Path(__file__).parents[2] / "docs" / "tutorials" / "pictures"
SIZE = {"width": 1280, "height": 800}

expect.set_options(timeout=2 * PATIENCE)


@contextlib.contextmanager
def serve(folder, *arguments):
    command = [sys.executable, "-m", "ribbit", "workshop", *arguments, "--no-open", "--json", "--port", "0"]
    environment = {**os.environ}
    environment.pop("PYTEST_CURRENT_TEST", None)  # or NiceGUI behaves otherwise
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, env=environment, text=True) as process:
        try:
            process.url = json.loads(process.stdout.readline())["url"]
            yield process
        finally:
            process.kill()


def press(within, name):
    within.get_by_role("button", name=name).first.click()


def tab(page, name):
    page.get_by_role("tab", name=name).click()
    expect(page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
    return page.get_by_role("tabpanel")


def editor(page):
    return page.get_by_role("textbox", name="Rules text")


def verdict(page):
    return page.get_by_role("status", name="Verdict")


def saved(page):
    return page.get_by_role("status", name="File")


def append(page, text):
    editor(page).click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(text)


def house_rule(page, shot=lambda name: None):
    """The tutorial, from an empty folder."""
    page.get_by_role("radio", name="A house rule for King Frog").check()
    page.get_by_role("textbox", name="Name").fill("slippery")
    press(page, "Start")
    press(page.get_by_role("group", name="phases.hopping.do.hop", exact=True), "Add after")
    expect(editor(page)).to_contain_text("phases.hopping.do.my-rule after hop")
    expect(editor(page)).to_be_focused()
    page.keyboard.type("if my.frog.space.lilly is wild:\nadvance my.frog by 2", delay=20)
    expect(editor(page)).to_contain_text("Did you mean 'lily'?")
    shot("error")
    press(editor(page), "Change to lily")

    press(page, "Watch it happen")
    table = page.get_by_role("tabpanel")
    expect(table).to_contain_text("has no room for this frog")
    expect(editor(page).locator(".ws-lit")).to_contain_text("advance my.frog by 2")
    shot("fault")
    press(table, "Previous")
    expect(table).not_to_contain_text("has no room for this frog")
    press(table, "Last")
    expect(table).to_contain_text("has no room for this frog")

    editor(page).locator(".ws-lit").click()
    page.keyboard.press("End")
    page.keyboard.type(" free spaces")
    expect(table).to_contain_text("nothing breaks down in these moves")
    press(table, "Keep as an example")
    expect(editor(page)).to_contain_text("examples:")
    press(page, "I meant that")
    expect(page.get_by_role("row", name=re.compile("^examples proved"))).to_be_visible()
    expect(verdict(page)).to_contain_text("No ")
    page.keyboard.press("Control+s")
    expect(saved(page)).to_have_text("Saved")

    asking = tab(page, "Can this happen?")
    asking.get_by_label("Ending").select_option("lap")
    press(asking, "Ask")
    expect(asking).to_contain_text("Yes. It can happen")

    changes = tab(page, "What changed")
    expect(changes).to_contain_text("Winner, seat 1: from 50.04% to 58.90%")
    expect(changes.get_by_role("img", name="Plot: Winner")).to_be_visible()
    shot("compare")

    table = tab(page, "Play")
    press(table, "New game")
    expect(table).to_contain_text("Seat 1, your turn")
    table.locator("[data-do='at:space:4']").click()
    expect(table).to_contain_text("Seat 2: join")
    shot("play")


def picture(page, name):
    expect(verdict(page)).not_to_contain_text("searching", ignore_case=True)
    page.screenshot(path=PICTURES / f"{name}.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, serve(folder) as server, browser() as launched:
        page = visit(launched, server.url, SIZE)
        try:
            house_rule(page, partial(picture, page))
        except BaseException:
            page.screenshot(path=Path(tempfile.gettempdir(), "workshop-stuck.png"))
            raise
