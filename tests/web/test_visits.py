"""What pages are shown and what their clicks do, without a browser."""

import asyncio
import functools
import json
import threading

import pytest

import ribbit
from ribbit import Record
from ribbit.game.record import Remark
from ribbit.table.match import Match
from ribbit.table.opening import Setup, unfinished_game
from ribbit.table.timeline import Timeline
from ribbit.web import room as rooms
from ribbit.web.lobby import Lobby
from ribbit.web.page import regions
from ribbit.web.room import Room
from ribbit.web.visit import Hosting, Visit

NO_SETUP = Setup(None, None, (), {}, (), None, "python")
FRAGILE = """
    ribbit: 1
    game: Fragile
    players: 2
    counters:
      code: {each: player, range: 0..80, seen_by: owner}
    actions:
      hide: {choose: n in 71..73, secret: true, do: set my.code to n}
      grow: {do: add 20 to my.next.code}
    phases:
      turn: {by: players, actions: [hide, grow]}
    flow: [{repeat: [turn]}]
    endings:
      never: {when: "sum(p.code for p in players) == 1", winner: players}
"""
load = functools.cache(ribbit.load)


def on_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **named):
        asyncio.run(test(*arguments, **named))

    return run


async def seated(game, *moves, bots=(), seed=3):
    timeline = Timeline(load(game) if isinstance(game, str) else game, seed)
    assert not timeline.follow(Record(timeline.game, moves))
    room = Room(Match(timeline, bots, "python"), pause=0)
    room.start()
    await room.settled()
    return room, *(Visit(room, seat) for seat in room.match.people)


async def do(visit, deed, text="", ticket=None):
    visit.act(deed, visit.ticket if ticket is None else ticket, text)
    await visit.room.settled()


def words(visit, *names):
    def texts(node):
        return [node] if isinstance(node, str) else [text for child in node[2:] for text in texts(child)]

    shown = regions(visit)
    return " ".join(text for name in names or shown for text in texts(json.loads(shown[name])))


def moves(room):
    return room.match.timeline.record().moves


LINED_UP = ("king-frog", "place 1", "join back")


@on_a_loop
async def test_a_page_moves_only_for_its_own_seat():
    room, first, second = await seated("king-frog")
    for intruder in (second, Visit(room), Visit(room, hosting=Hosting()), Visit(room, 3)):
        await do(intruder, "type", "place 1", first.ticket)
        await do(intruder, "at:space:1", ticket=first.ticket)
    assert moves(room) == ()
    await do(first, "type", " PLACE   4")
    assert moves(room) == ("place 4",)


@on_a_loop
async def test_a_click_counts_only_for_the_turn_that_its_page_showed():
    room, first, second = await seated("pig")
    other_tab, shown, waiting = Visit(room, 1), first.ticket, second.ticket
    first.act("make:roll", shown), first.act("make:roll", shown), other_tab.act("type", shown, "roll")
    await room.settled()
    await do(first, "make:roll", ticket=shown)
    assert moves(room).count("roll") == 1 and first.is_asked and "had moved on" in words(first)
    await do(first, "make:hold")
    await do(second, "make:roll", ticket=waiting)
    assert moves(room)[-1] == "hold"


@on_a_loop
async def test_a_choice_made_at_the_same_time_is_secret_and_can_be_withdrawn():
    seen = []
    for card in "25":
        room, first, second = await seated(*LINED_UP)
        ticket = second.ticket
        await do(first, "type", f"play {card}")
        seen.append((regions(second), regions(Visit(room)), regions(Visit(room, hosting=Hosting()))))
    assert seen[0] == seen[1] and "has chosen" in words(second) and "You chose play 5" in words(first)
    await do(first, "undo:1")
    await do(first, "type", "play 3")
    await do(second, "type", "play 1", ticket)
    assert moves(room)[-1] == "play 3 & play 1"


@on_a_loop
async def test_undo_needs_everyone_s_consent():
    room, first, second = await seated(*LINED_UP)
    await do(first, "undo:2")
    assert not room.request
    await do(first, "undo:1")
    await do(first, "agree:2"), await do(Visit(room), "agree:2"), await do(Visit(room), "refuse:2")
    assert len(moves(room)) == 2 and "asks to take back" in words(second)
    await do(second, "refuse:2")
    assert len(moves(room)) == 2 and "would rather play on" in words(first)
    await do(first, "undo:1"), await do(second, "agree:2")
    assert Record.read(room.match.autosave.path).moves == () and "place 1" not in words(second, "story")


@on_a_loop
async def test_pages_are_served_while_a_bot_thinks_and_an_undo_drops_its_answer():
    room, person = await seated("king-frog", bots=["2=random"])
    thinking, answer = threading.Event(), threading.Event()

    def slow(view, rng):
        thinking.set()
        answer.wait(60)
        return view.moves()[0]

    room.match.bots[2] = slow
    person.act("type", person.ticket, "place 1")
    await asyncio.to_thread(thinking.wait, 60)
    assert "bot, thinking" in words(person)
    await do(person, "undo:1")
    answer.set()
    await asyncio.sleep(0.05)
    assert moves(room) == () and person.is_asked


@on_a_loop
async def test_a_bot_that_cannot_choose_moves_at_random_and_says_so():
    room, person = await seated("king-frog", bots=["2=random"])

    def stuck(view, rng):
        raise ribbit.Undecided(ribbit.Diagnostic("too-big", "My cards are 1 and 2."))

    room.match.bots[2] = stuck
    await do(person, "type", "place 1")
    assert len(moves(room)) == 2 and "moved at random" in words(person) and "My cards" not in words(person)


@on_a_loop
async def test_pointing_amiss_gives_the_rule_s_words():
    room, first, _ = await seated("frogger")
    pool = next(zone for zone in room.scene(1).zones if zone.look.name == "pool")
    await do(first, f"at:{pool.cards[0].id}")
    assert "you did not begin this turn blocked" in words(first, "prompt")
    await do(first, next(iter(first.pointer.options)))
    await do(first, "at:space:home")
    assert "move a frog to the next free space" in words(first, "prompt") and first.pointer.begun
    await do(first, "cancel")
    assert not first.pointer.begun


@on_a_loop
async def test_one_device_is_covered_between_turns():
    room, first, second = await seated("frogger")
    host = Visit(room, hosting=Hosting())
    await do(second, "pass:yes")
    assert not second.passing
    await do(host, "pass:yes"), await do(host, "lift:2")
    assert "Pass the device to seat 1" in words(host) and "Your hand" not in words(host)
    await do(host, "lift:1")
    assert regions(host)["own"] == regions(first)["own"] and "Your hand" in words(host)
    await do(host, "type", room.match.state.moves()[0].text), await do(host, "make:end")
    assert "Pass the device to seat 2" in words(host)
    assert all(regions(host)[name] == regions(Visit(room))[name] for name in ("own", "seats", "story"))


@on_a_loop
async def test_a_game_without_secrets_needs_no_cover():
    room, *_ = await seated("pig", "roll", "roll 1")
    host = Visit(room, hosting=Hosting())
    await do(host, "pass:yes")
    assert "Seat 2, your turn" in words(host)


@on_a_loop
async def test_a_game_without_choices_waits_for_each_person_to_roll():
    room, first, second = await seated(load("snakes-and-ladders", 2))
    await do(second, "roll"), await do(first, "type", "quit")
    assert moves(room) == ()
    await do(first, "roll")
    assert len(moves(room)) == 1 and second.is_asked


@on_a_loop
async def test_the_record_the_seed_and_the_replay_wait_for_the_end():
    room, first, second = await seated("kuhn-poker", seed=987654321)
    await do(second, "remark", "I hold a good one")
    await do(first, "replay:first"), await do(first, "rematch"), await do(first, "sheet:story")
    sent = "".join(regions(first).values())
    assert first.replayed is None
    assert not any(each in sent for each in ("987654321", "ribbit-record", "good one", "wins"))
    while room.asked:
        await do((first, second)[room.asked[0] - 1], "type", room.match.state.moves()[0].text)
    sent = "".join(regions(first).values())
    assert all(each in sent for each in ("987654321", "ribbit-record", "good one", "wins"))
    played = moves(room)
    await do(first, "undo:1"), await do(second, "agree:2"), await do(Visit(room), "rematch")
    assert moves(room) == played
    await do(first, "replay:first")
    assert f"after move 2 of {len(played)}" in words(first) and "good one" in words(first, "story")
    await do(second, "rematch")
    assert room.match.timeline.seed != 987654321 and len(moves(room)) == 2 and "Replay" not in words(first)


@on_a_loop
async def test_a_fault_is_shown_without_its_secrets_and_the_game_is_kept(write):
    room, first, second = await seated(ribbit.load(write(FRAGILE)), "hide 72")
    await do(second, "type", "grow")
    shown = words(second, "prompt")
    assert "fault[range]" in shown and "game.yaml:8:" in shown and "add 20 to my.next.code" in shown
    assert "92" not in shown.partition("-->")[0] and "ribbit-record" not in "".join(regions(second).values())
    assert Record.read(room.match.autosave.path).moves == ("hide 72", "grow")
    await do(second, "undo:2"), await do(first, "agree:1")
    assert second.is_asked


@on_a_loop
async def test_a_game_goes_on_in_the_terminal_with_its_remarks_and_waiting_choice(monkeypatch):
    monkeypatch.setattr(rooms, "MOST_REMARKS", 1)
    room, first, _ = await seated(*LINED_UP)
    await do(first, "type", "play 4")
    await do(first, "remark", 'Why\n  - "4"? \x1b[2J' + "!" * 600), await do(first, "remark", "Again")
    assert "no room" in words(first)
    room.close()
    match, notes = unfinished_game(NO_SETUP)
    assert not notes and match.chosen[1].text == "play 4"
    assert match.timeline.remarks == [Remark(2, 1, ('Why - "4"?  [2J' + "!" * 600)[:500])]


@pytest.mark.parametrize("deed", ["", ":", "at:", "at:nowhere", "word:a:b", "make:", "undo:x", "lift:None"])
@on_a_loop
async def test_a_senseless_deed_does_nothing(deed):
    room, first, _ = await seated("king-frog")
    await do(first, deed), await do(first, "sheet:links"), await do(first, "games")
    assert moves(room) == () and "Your turn" in words(first) and not words(first, "sheet")


def test_the_lobby_begins_a_game_as_it_was_set_up_and_opens_no_file(write):
    lobby, file = Lobby(NO_SETUP), str(write(FRAGILE))
    assert not lobby.act(f"game:{file}", {}) and not lobby.game
    lobby.act("game:king-frog", {})
    assert not lobby.act("begin", {"option:top_card": "99"}) and "top_card" in lobby.errors[0]
    form = {"players": "3", "variant:high-first": "on", f"variant:{file}": "on", "option:top_card": "4"}
    match = lobby.act("begin", {**form, "seat:2": "random", "seat:3": "search:999999s"})
    assert (match.game.players, match.game.variants) == (3, ("high-first",))
    assert (match.game.options["top_card"], match.bot_names) == (4, {2: "random"})


@on_a_loop
async def test_on_a_phone_the_rule_of_a_move_is_folded_unless_it_is_all_that_is_said():
    _, first, _ = await seated(*LINED_UP)
    _, _, joining = await seated("king-frog", "place 1")
    assert "how far you will hop" in words(first, "prompt") and '"details"' not in regions(first)["prompt"]
    for visit in (first, joining):
        await do(visit, "narrow:yes")
    shown, folded = regions(first)["prompt"].split("The rule")
    assert '"details"' in shown and "pick a marked card" in shown and "how far you will hop" in folded
    assert "directly behind" in words(joining, "prompt") and '"details"' not in regions(joining)["prompt"]
