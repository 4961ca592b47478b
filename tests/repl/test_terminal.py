"""Whole games at a real pseudo-terminal, read back through a terminal emulator."""

import os
import re
import signal
import sys

import pytest

from repl.sitting import towards_home
from ribbit import Record

pexpect = pytest.importorskip("pexpect")
pyte = pytest.importorskip("pyte")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals")

UP, WIPE_LINE = "\x1b[A", "\x15"
READY = "\x1b[?2004h"  # sent at the start of each prompt


class Terminal:
    def __init__(self, folder, *arguments, **environment):
        self.folder, self.raw = folder, ""
        self.screen = pyte.HistoryScreen(80, 50, history=5000)
        self.stream = pyte.Stream(self.screen)
        usual = {
            key: value for key, value in os.environ.items() if key not in ("NO_COLOR", "COLUMNS", "LINES")
        }
        self.child = pexpect.spawn(
            sys.executable,
            ["-m", "ribbit", "play", *arguments],
            env={
                **usual,
                "TERM": "xterm-256color",
                "PYTHONUTF8": "1",
                "RIBBIT_STATE": str(folder),
                **environment,
            },
            dimensions=(50, 80),
            encoding="utf-8",
            timeout=60,
        )
        self.child.delaybeforesend = None
        self.until(lambda: self.raw.count(READY) and self.prompt)

    @property
    def prompt(self):
        return self.screen.display[self.screen.cursor.y].rstrip() if READY in self.raw else ""

    @property
    def text(self):
        """All that could be scrolled back to."""
        above = ("".join(line[x].data for x in range(80)) for line in self.screen.history.top)
        return "\n".join(line.rstrip() for line in [*above, *self.screen.display]).rstrip()

    @property
    def record(self):
        (path,) = self.folder.glob("*/*.yaml")
        return Record.read(path, getattr(self, "game", None))

    def until(self, done):
        while not done():
            data = self.child.read_nonblocking(100_000, 60)
            self.raw += data
            self.stream.feed(data)

    def enter(self, line=""):
        self.until_the_next_prompt(f"{line}\r")

    def until_the_next_prompt(self, keys):
        before = len(self.raw)
        self.child.send(keys)
        self.until(lambda: self.raw[before:].partition(READY)[2].count("\x1b[?25h"))

    def press(self, keys, expected):
        self.child.send(keys)
        self.until(lambda: self.prompt.endswith(expected))

    def leave(self, keys):
        self.child.send(keys)
        with pytest.raises(pexpect.EOF):
            self.until(lambda: False)
        self.child.close()
        return self.child.exitstatus


@pytest.fixture
def start(tmp_path):
    started = []

    def start(*arguments, folder="state", **environment):
        started.append(Terminal(tmp_path / folder, *arguments, **environment))
        return started[-1]

    yield start
    for terminal in started:
        terminal.child.close(force=True)


def test_king_frog_in_a_hot_seat_through_a_kill(start):
    terminal = start("king-frog", "--players", "3")
    assert "\x1b[7;31m" in terminal.raw
    terminal.press("pl\t", "> place")
    terminal.enter("4")
    terminal.enter("place 9")
    assert "the line has begun, so join it" in terminal.text and "`opener`" in terminal.text
    terminal.press("J\t", "> join")
    terminal.press("f\t", "> join front")
    terminal.enter()
    terminal.enter("undo")
    assert terminal.prompt == "Seat 2>"
    terminal.enter("back")
    terminal.enter("1")
    assert terminal.prompt == "Seat 1 (typing is hidden)>"
    terminal.enter("play 5 & play 9 & play 1")
    assert "Type only your own move" in terminal.text
    terminal.enter("play 5")
    terminal.child.kill(signal.SIGKILL)
    terminal.leave("")

    terminal = start("--resume")
    assert terminal.prompt == "Seat 2 (typing is hidden)>"
    while "Game over" not in terminal.text:
        terminal.enter("1")
    assert terminal.record.moves[:4] == ("place 4", "join back", "join front", "play 5 & play 1 & play 1")
    assert f"Game over: seat {terminal.record.replay().outcome.winners[0]} wins" in terminal.text
    assert terminal.leave("\r") == 0


def test_the_next_player_can_find_no_trace_of_a_secret_choice(start):
    def seen_by_seat_2(card, typed):
        terminal = start("king-frog", folder=card)
        terminal.enter("place 1")
        terminal.enter("join back")
        before = len(terminal.raw)
        for line in ("hint random", "play 9", typed):
            terminal.enter(line)
        assert typed not in terminal.raw[before:].split("\x1b[2J")[0].replace("would play: play", "")
        screens = [terminal.text]
        for line in (f"{UP}\t", "log", "undo"):
            terminal.enter(line)
            screens.append(terminal.text)
        return screens

    screens = seen_by_seat_2("1", "PLAY 1")
    assert screens == seen_by_seat_2("4", "p    4")
    assert screens[0].endswith("Seat 2 (typing is hidden)>") and "would play" not in screens[0]


def test_frogger_in_a_hot_seat_never_shows_a_hand_to_the_wrong_seat(start):
    terminal = start("frogger", "--seed", "4", "--set", "frogs=2")
    terminal.game = terminal.record.game

    def shows_only_what_is_known_to(seat):
        state, cards = terminal.record.replay(), terminal.game.ruleset.components.things["card"]
        hidden = {card.name for index, card in enumerate(cards) if state.view(seat).hidden >> index & 1}
        hands = {card for owner in (1, 2) for card in state.view(owner).cards("hand", owner)}
        assert not hidden & hands & set(re.findall(r"\w+", terminal.text))
        return state

    def take_the_screen(seat):
        assert terminal.prompt == f"Seat {seat}, press Enter to look:"
        shows_only_what_is_known_to(None)
        terminal.enter()
        state = shows_only_what_is_known_to(seat)
        assert all(card in terminal.text for card in state.view(seat).cards("hand"))

    take_the_screen(1)
    first = terminal.record.replay().moves()[0].text
    terminal.until_the_next_prompt("h\t")  # it is drawn again below the words that fit
    assert re.search(r"hop +h\w+ +h\w+", terminal.text)
    terminal.press(f"{WIPE_LINE}ho\t{first.split()[1].lower()}\t", f"> hop {first.split()[1]}")
    terminal.enter(f"{WIPE_LINE}end")
    assert "you must take at least one action" in terminal.text
    terminal.enter(first)
    terminal.press(UP, first)
    terminal.enter(f"{WIPE_LINE}end")
    take_the_screen(2)
    terminal.press(f"{UP}x", "Seat 2> x")
    terminal.enter(f"{WIPE_LINE}undo")
    take_the_screen(1)
    terminal.enter("redo")
    seat = None
    while not (state := terminal.record.replay()).outcome:
        if seat != state.to_move[0]:
            take_the_screen(seat := state.to_move[0])
        terminal.enter(towards_home(state).text)
    assert f"Game over: seat {state.outcome.winners[0]} wins" in terminal.text
    shows_only_what_is_known_to(None)
    assert terminal.leave("quit\r") == 0


def test_ctrl_c_wipes_a_hand_and_leaves_a_game_to_resume(start):
    terminal = start("kuhn-poker", NO_COLOR="1")
    terminal.enter()
    assert re.search("Jack|Queen|King", terminal.text) and not re.search(
        r"\x1b\[[\d;]*3[1-8]\D", terminal.raw
    )
    assert terminal.leave("\x03") == 130
    assert terminal.text == "The game is saved. `ribbit play --resume` continues it."
    assert [path.parent.name for path in terminal.folder.glob("*/*.yaml")] == ["unfinished"]


@pytest.mark.slow
def test_a_terminal_that_cannot_edit_lines_still_hides_a_choice(tmp_path):
    environment = {**os.environ, "TERM": "dumb", "RIBBIT_STATE": str(tmp_path)}
    arguments = ["-m", "ribbit", "play", "goofspiel"]
    with pexpect.spawn(sys.executable, arguments, env=environment, encoding="utf-8", timeout=60) as child:
        child.expect_exact("Seat 1 (typing is hidden)> ")
        child.sendline("BID 7")
        child.expect_exact("Seat 2 (typing is hidden)> ")
        assert "BID" not in child.before and "\x1b" not in child.before


@pytest.mark.slow
def test_quitting_at_a_hand_over_shows_no_hand(start):
    terminal = start("kuhn-poker")
    assert terminal.leave("quit\r") == 0 and not re.search("Jack|Queen|King", terminal.raw)


@pytest.mark.slow
def test_a_game_without_choices_waits_for_enter_and_a_plain_terminal_gets_ascii(start):
    terminal = start("snakes-and-ladders", "--players", "2", "--bot", "2=random", PYTHONIOENCODING="ascii")
    assert terminal.prompt == "Seat 1, press Enter to play>" and not terminal.record.moves
    terminal.enter()
    assert len(terminal.record.moves) == 2 and "L38" in terminal.text and terminal.raw.isascii()
    assert terminal.leave("\x04") == 0
