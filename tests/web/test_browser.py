"""The table in Chromium, on loopback. Each seat has a browser context of its own."""

import random
import re
from urllib.parse import urlsplit

import pytest

import ribbit
from ribbit import Record
from ribbit.source.library import bundled_games
from ribbit.table.match import Match
from ribbit.table.timeline import Timeline
from web.tables import PHONE, click, click_a_move, deed, go, is_asked, serve, status, ticket, type_move

pytestmark = pytest.mark.slow


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def saved(state):
    (path,) = state.glob("playing/*.yaml")
    return Record.read(path)


def eager(move):
    """In Frogger: hop as far as possible, or else step back for a card."""
    action, *words = move.text.split()
    if action == "hop":
        return 9, words[-1] == "home", words[-1]
    return len(words), False, move.text


def planned(game, seed):
    """A whole game. Chance falls the same way at a table with that seed."""
    timeline, turns, rng = Timeline(game, seed), [], random.Random(seed)
    while not timeline.state.outcome and len(turns) < 400:
        legal = [timeline.state.moves(seat) for seat in timeline.state.to_move]
        moves = [max(each, key=eager) if game.name == "frogger" else rng.choice(each) for each in legal]
        timeline.play(moves or [timeline.fall()])
        turns += moves
    return timeline, turns


def click_out(page, move):
    """Clicks each marked thing that the move names. Those that were forced are chosen already."""
    action, *words = move.text.split()

    def choose(marked):
        while words:
            word = words.pop(0)
            pattern = rf"(at:(space:|.*/card:)|word:{action}:){word}(@\d)?(:0)?"
            if found := [each for each in marked if re.fullmatch(pattern, each)]:
                return found[0]
        return next(each for each in marked if each in (f"make:{move.text}", f"close:{action}"))

    page.wait_for_selector(".rb-yours")
    click_a_move(page, choose)


@pytest.mark.parametrize(("name", "players"), [("king-frog", 3), ("frogger", 2)])
def test_a_game_is_finished_by_clicks_from_separate_browsers(visit, state, name, players):
    game = ribbit.load(name, players)
    timeline, turns = min((planned(game, seed) for seed in range(6)), key=lambda plan: len(plan[1]))
    with serve(name, "--players", players, "--seed", timeline.seed, state=state) as table:
        pages = {
            int(seat): visit(link, **{"size": PHONE} if seat == "2" else {})
            for seat, link in table.seats.items()
        }
        for move in turns:
            click_out(pages[move.seat], move)
        for page in pages.values():
            page.get_by_role("heading", name=f"Seat {timeline.state.outcome.winners[0]} wins").wait_for()
        page = pages[1]
        with page.expect_download() as download:
            button(page, "Save the record").click()
        assert Record.read(download.value.path()) == timeline.record()
        click(page, button(page, "Replay"))
        first = status(page)
        click(page, button(page, "Next"))
        assert first.startswith("Replay: after move") and status(page) != first
        button(pages[2], "Rematch").click()
        page.wait_for_selector(".rb-yours")


def test_every_bundled_game_is_chosen_and_played_by_clicks_on_a_phone(visit, state):
    rng = random.Random(2)
    with serve("--seed", 1, state=state) as table:
        assert table.seats == {}
        page = visit(table.url, size=PHONE)
        for name in bundled_games():
            deed(page, f"game:{name}").click()
            button(page, "Start the game").click()
            page.wait_for_selector(".rb-table")
            if saved(state).game.players > 1:
                button(page, "Pass it round").click()
            made = 0
            while made < 4 and page.wait_for_selector(".rb-yours, .rb-cover, [data-file]"):
                if page.locator(".rb-cover").count():
                    click(page, page.get_by_role("button", name="I am seat"))
                if not is_asked(page):
                    break
                click_a_move(page, rng.choice)
                made += 1
            record = saved(state)
            assert record.game.name == name and made and record.moves and record.replay()
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], name
            button(page, "Games").click()


def test_a_seat_s_traffic_does_not_depend_on_another_s_hand(visit, state, tmp_path):
    match = Match(Timeline(ribbit.load("frogger"), 3), [], "python")
    while not match.state.to_move:
        match.step()
    dealt = match.timeline.record().moves
    kept, *changed = match.state.view(2).cards("hand")
    others = sorted(match.state.evaluate("deck"))
    swaps = {f"deal {old}": f"deal {new}" for old, new in zip(changed, others, strict=False)}

    def traffic(moves):
        Record(match.game, moves).save(tmp_path / "dealt.yaml", overwrite=True)
        heard = {"1": [], "2": [], "spectator": []}

        def listen(whom):
            def prepare(page):
                page.on(
                    "websocket",
                    lambda socket: socket.on("framereceived", lambda got: heard[whom].append(got)),
                )
                page.on(
                    "response", lambda got: got.request.is_navigation_request() and pages.append((whom, got))
                )

            return prepare

        pages = []
        with serve(
            "--load", tmp_path / "dealt.yaml", "--seed", 1, "--engine", "python", state=state
        ) as table:
            first, second = (visit(table.seats[seat], listen(seat)) for seat in "12")
            watcher = visit(table.spectator, listen("spectator"))
            click(first, first.get_by_role("img", name="hidden card").last)
            for card in (changed[0], others[0]):
                type_move(first, f"hop {card} start home")
            button(first, "Hint").click()
            first.get_by_text("would play").wait_for()
            click_a_move(first, min)
            click(first, button(first, "End"))
            second.wait_for_selector(".rb-yours")
            click_a_move(second, lambda marked: next((each for each in marked if kept in each), marked[0]))
            for page in (first, watcher):
                page.get_by_role("log").get_by_text(f"Seat 2: hop {kept}").wait_for()
            button(first, "Whole story").click()
            first.get_by_role("dialog").wait_for()
            for whom, response in pages:
                heard[whom].append(response.text())
            for page in (first, second, watcher):
                page.context.close()
        chance = r"[0-9a-f]{8}-[0-9a-f-]{27}|\"sid\":\"[^\"]*\""  # the ids of pages, listeners and sockets
        return {whom: [re.sub(chance, "", got) for got in each if got != "2"] for whom, each in heard.items()}

    one, other = traffic(dealt), traffic([swaps.get(move, move) for move in dealt])
    assert len(one["1"]) > 10 and one["2"] != other["2"]
    assert one["1"] == other["1"] and one["spectator"] == other["spectator"]


def test_nothing_is_lost_and_nothing_moves_twice(visit, state, write):
    game = write("""
        ribbit: 1
        game: Tally
        players: 1
        counters:
          tally: {range: 0..9}
        actions:
          step: {do: add 1 to tally}
        phases:
          turn: {by: players, actions: [step]}
        flow: [{repeat: [turn]}]
        endings:
          full: {when: tally == 9, winner: players}
    """)
    held, holding = [], []

    def with_a_slow_line(page):
        def route(socket):
            server = socket.connect_to_server()
            socket.on_message(lambda sent: held.append((server, sent)) if holding else server.send(sent))

        page.route_web_socket(re.compile("socket.io"), route)

    def shows(tally, *pages):
        for page in pages:
            page.locator(".rb-counter", has_text=f"Tally {tally}").wait_for()
        assert len(saved(state).moves) == tally

    with serve(game, state=state) as table:
        page, tab = visit(table.seats["1"]), visit(table.seats["1"], with_a_slow_line)
        button(page, "Step").dblclick(delay=120)
        type_move(page, "nonsense")
        shows(1, page, tab)

        holding.append(True)
        button(tab, "Step").click()
        click(page, button(page, "Step"))
        shows(2, page, tab)
        holding.clear()
        for server, sent in held:
            server.send(sent)
        tab.get_by_text("had moved on").wait_for()

        tab.evaluate("window.socket.disconnect() && 0")
        click(page, button(page, "Step"))
        tab.evaluate("window.socket.connect() && 0")
        shows(3, go(page, table.seats["1"]), tab)
        tab.context.close()
        page.evaluate("window.old = true")
    with serve("--resume", state=state, port=urlsplit(table.url).port) as resumed:
        assert resumed.seats == table.seats
        page.wait_for_function("!window.old && window.did_handshake")  # it reloads by itself
        shows(3, page)
        click(page, button(page, "Step"))
        shows(4, page)


def test_texts_stay_text_and_the_keyboard_is_enough(visit, state, write):
    sly = "<img src=x onerror=window.ran=1></script>{{1+1}}${window.ran=1}"
    variant = write(f"""
        ribbit: 1
        variant: sly
        of: king-frog
        text: "{sly} [link](javascript:window.ran=1)"
        replace:
          actions.place.text: "{sly}"
          display.lost: {{name: "{sly}", symbol: "<b>", icon: 'M0 0"/>{sly}', colour: "red;x:url(/x)"}}
    """)
    with serve(variant, state=state) as table:
        first, second = visit(table.seats["1"], reduced_motion="no-preference"), visit(table.seats["2"])
        assert first.get_by_text(sly).count() == 2
        button(first, "Rules").press("Enter")
        first.get_by_role("dialog").get_by_text(sly).first.wait_for()
        assert first.locator(".rb img, .rb a, .rb script").count() == 0
        first.keyboard.press("Escape")
        first.locator("dialog").wait_for(state="detached")

        button(first, "Remark").press("Enter")
        first.get_by_role("textbox", name="Your remark").fill(sly)
        button(first, "Pin it").press("Enter")
        first.get_by_text("Your remark is saved").wait_for()
        assert saved(state).remarks[0].text == sly

        before = ticket(first)
        button(first, "Remark").focus()
        first.keyboard.press("Tab"), first.keyboard.press("Tab")
        assert first.evaluate("document.activeElement.ariaLabel") == "Space 2; lily red"
        first.keyboard.press("Enter")
        second.wait_for_selector(".rb-yours")
        type_move(second, "join front"), type_move(second, "play 5")
        first.wait_for_function("document.activeElement.matches('.rb-card[data-open]')")
        first.evaluate("""() => {
            const animate = Element.prototype.animate;
            window.slid = [];
            Element.prototype.animate = function (...given) {
                window.slid.push(this.dataset.thing);
                return animate.apply(this, given);
            };
        }""")
        first.keyboard.press("Space")
        first.wait_for_function("window.slid.includes('frog/1/') && window.slid.includes('frog/2/')")
        assert ticket(first) != before and saved(state).moves == ("place 2", "join front", "play 1 & play 5")
        assert not first.evaluate("window.ran")


def test_the_host_s_links_and_codes_open_the_seats(visit, state):
    with serve("king-frog", state=state) as table:
        dialog = visit(table.url).get_by_role("dialog", name="Who plays where?")
        dialog.wait_for()
        links = [link.get_attribute("href") for link in dialog.get_by_role("link").all()]
        assert links == [*table.seats.values(), table.spectator]
        assert dialog.get_by_role("img", name="QR code").count() == 3


def test_on_a_phone_the_prompt_leaves_the_hand_in_sight(visit, state):
    with serve("frogger", "--seed", 1, "--bot", "2=random", state=state) as table:
        page = visit(table.seats["1"], size=PHONE)
        page.wait_for_selector(".rb-rule")
        card = page.locator(".rb-own .rb-card").last.bounding_box()
        assert card["y"] + card["height"] < page.locator(".rb-prompt").bounding_box()["y"]
        page.get_by_text("The rule", exact=True).click()
        assert page.get_by_text("Discard a card and move a frog").is_visible()
