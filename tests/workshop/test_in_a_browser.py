import time
import urllib.error
import urllib.request

import psutil
import pytest

pytest.importorskip("playwright")
pytest.importorskip("nicegui")

from playwright.sync_api import expect

import ribbit
from web.tables import browser, chromium, go, visit
from workshop.benches import append, editor, house_rule, press, saved, serve, tab, verdict

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not chromium(), reason="these tests need Chromium")]

RULE = "ribbit: 1\n# my comment\nvariant: mine\nof: pig\n"
PASTE = """(box, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""


@pytest.fixture(scope="module")
def launched():
    with browser() as launched:
        yield launched


def test_from_an_empty_folder_to_a_mended_compared_and_played_house_rule(launched, tmp_path):
    with serve(tmp_path) as server:
        page, errors = visit(launched, server.url), []
        page.on("pageerror", lambda error: errors.append(error))
        house_rule(page)
    assert not errors and [path.name for path in tmp_path.iterdir()] == ["slippery.yaml"]
    state = ribbit.load(tmp_path / "slippery.yaml").initial_state()
    for move in ("place 1", "join front", "play 4 & play 4"):
        state = state.apply(move)
    assert [state.view().pieces("frog", seat) for seat in (1, 2)] == [["8"], ["9"]]


def test_no_edit_is_lost_to_another_editor_a_reload_or_a_killed_server(launched, tmp_path, write):
    path = write(RULE, "mine.yaml")
    with serve(tmp_path, "mine.yaml") as server:
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(server.url.partition("?")[0])
        page = visit(launched, server.url)
        expect(editor(page)).to_contain_text("my comment")
        write(RULE + "# first\n", "mine.yaml")
        expect(editor(page)).to_contain_text("# first")
        append(page, "# typed")
        expect(saved(page)).to_have_text("Not saved")
        write(RULE + "# second\n", "mine.yaml")
        expect(page.get_by_text("The file was changed elsewhere")).to_be_visible()
        press(page, "Save")
        press(page, "Keep both")
        expect(editor(page)).to_contain_text("# second")
        assert path.read_text() == RULE + "# second\n"
        assert (tmp_path / "mine-copy.yaml").read_text() == RULE + "# first\n# typed"

        append(page, "# unsaved")
        go(page, server.url)
        expect(editor(page)).to_contain_text("# unsaved")
        expect(saved(page)).to_have_text("Not saved")
        expect(verdict(page)).to_contain_text("No ")
        workers = psutil.Process(server.pid).children(recursive=True)
    deadline = time.monotonic() + 60
    while any(map(is_running, workers)):
        assert time.monotonic() < deadline, "the workers outlived the server"
        time.sleep(0.1)

    with serve(tmp_path, "mine.yaml") as server:
        page = visit(launched, server.url)
        expect(saved(page)).to_contain_text("recovered")
        write(RULE + "# third\n", "mine.yaml")
        press(page, "Keep mine")
        expect(saved(page)).to_have_text("Saved")
        assert path.read_text() == RULE + "# second\n# unsaved"


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_page_helps_and_stays_usable_whatever_the_text(launched, tmp_path):
    with serve(tmp_path) as server:
        page = visit(launched, server.url)
        page.get_by_role("textbox", name="Name").fill("../outside")
        press(page, "Start")
        expect(page.get_by_text("cannot be the name of a file in this folder")).to_be_visible()
        page.get_by_role("radio", name="A new game").check()
        page.get_by_role("textbox", name="Name").fill("race")
        press(page, "Start")
        page.get_by_role("spinbutton", name="length").fill("12")
        page.keyboard.press("Tab")
        expect(editor(page)).to_contain_text("length: {default: 12, range: 8..50")

        append(page, "score: my.br")
        page.keyboard.press("Control+Space")
        page.get_by_role("option", name="breath").click()
        expect(editor(page)).to_contain_text("score: my.breath")
        table = tab(page, "Play")
        table.get_by_role("textbox", name="Move").fill("dash 2")
        press(table, "Go")
        expect(table).to_contain_text("you have only 1 breath")

        append(page, "\n<img src=x onerror=alert(1)>: " + "[" * 5000)
        expect(verdict(page)).to_contain_text("error")
        expect(page.locator("[inert] .ws-game")).to_be_attached()
        assert not page.locator("img[src=x]").count()
        page.keyboard.press("Control+z")
        expect(verdict(page)).to_contain_text("No ")
        editor(page).evaluate(PASTE, ("#" * 99 + "\n") * 50_000)
        expect(page.get_by_text("larger than the limit")).to_be_visible()
        editor(page).evaluate(PASTE, ("\n#" + "🐸" * 99) * 7_000 + "\nscoer: 1")
        expect(page.get_by_label("Verdicts")).to_contain_text("cannot have 'scoer'")
        page.keyboard.press("Control+z")
        expect(verdict(page)).to_contain_text("No ")
        expect(page.locator("[inert] .ws-game")).not_to_be_attached()


def test_a_house_rule_for_a_long_card_game(launched, tmp_path, write):
    write(RULE.replace("pig", "frogger"), "mine.yaml")
    with serve(tmp_path, "mine.yaml") as server:
        page = visit(launched, server.url, {"width": 1400, "height": 900})
        page.get_by_label("Build on").select_option("abstract-play")
        expect(editor(page)).to_contain_text("of: frogger/abstract-play")
        expect(page.get_by_label("Build on")).to_have_value("frogger/abstract-play")
        page.get_by_label("Build on").select_option("the usual rules")
        expect(editor(page)).not_to_contain_text("abstract-play")

        table = tab(page, "Play")
        card = table.locator(".rb-card[data-open]").last
        expect(card).to_be_in_viewport(ratio=1)
        before = table.locator(".rb-boards").bounding_box()
        card.click()
        expect(table).to_contain_text("Picked:")
        assert table.locator(".rb-boards").bounding_box() == before

        changes = tab(page, "What changed")
        press(changes, "Compare with the greedy bot")
        expect(changes).to_contain_text("with the greedy bot in every seat")
        expect(changes).not_to_contain_text("Random bots wander")
