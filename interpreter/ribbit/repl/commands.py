"""What can be typed besides a move."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ribbit.bots import BOTS
from ribbit.errors import RecordError, spec_error
from ribbit.game.record import Record
from ribbit.repl import rulebook
from ribbit.repl.menu import Menu
from ribbit.repl.prompting import show_menu
from ribbit.repl.session import QUITTING, Session
from ribbit.table.autosave import file_stem
from ribbit.table.match import Match
from ribbit.table.opening import take_up
from ribbit.table.status import heading

_ALIASES = {"?": "help", **dict.fromkeys(QUITTING, "quit")}
_HOW_TO_MOVE = (
    "To move, type its number in the list, or the move itself. Capitals do not matter, and a beginning is "
    "enough: if several moves fit it, they are listed. "
    "Tab completes a word, and the up arrow brings back an earlier line."
)


@dataclass(frozen=True)
class Command:
    form: str
    text: str
    run: Callable[[str], None]  # takes the rest of the line
    words: Callable[[], list[str]] = list  # that complete its argument


class Commands:
    def __init__(self, session: Session, more: list[Command]) -> None:
        self.session, self.screen = session, session.screen
        self._saved: dict[Path, str] = {}  # what this session has written, and so may write again
        commands = [
            Command("help", "This list.", self._help),
            Command(
                "rules [NAME]", "The rules in short, or one rule or card in full.", self._rules, self._names
            ),
            Command("why", "The formula behind the last refusal.", self._why),
            Command("board", "Draw the board again.", self._board),
            Command("moves", "List every legal move.", self._moves),
            Command("hint [BOT]", "What a bot would do in your place.", self._hint, lambda: [*BOTS]),
            Command(
                "undo [N|all]", "Take back a move, or N of them. Chance will fall as it did.", self._undo
            ),
            Command("redo [N|all]", "Make an undone move again.", self._redo),
            Command("log", "The game so far.", lambda _: session.audience.tell(0)),
            Command(
                "save [FILE]", "Write the game to a file. `save! FILE` replaces one.", self._save, _files
            ),
            Command("load FILE", "Go over to a saved game.", self._load, _files),
            Command("quit", "Leave. `ribbit play --resume` continues the game.", self._quit),
            *more,
        ]
        self._commands = {command.form.split()[0]: command for command in commands}
        self.names = list(self._commands)

    def find(self, line: str, menu: Menu | None) -> Callable[[], None] | None:
        """The command on a line, if any. A move of the same name comes first, unless the line begins `/`."""
        word, _, rest = " ".join(line.split(None, 1)).partition(" ")
        name = word.casefold().removeprefix("/")
        if menu and menu.fitting(word) and (name not in self._commands or _is_verb(word, menu)):
            return None
        if name == "save!":
            return partial(self._save, rest, overwrite=True)
        command = self._commands.get(_ALIASES.get(name, name))
        return partial(command.run, rest) if command else None

    def next_words(self, line: str) -> list[str]:
        """Commands are offered only once a letter is typed, so that a bare Tab shows just the moves."""
        name, space, rest = line.lstrip().partition(" ")
        if not space:
            return [each for each in self.names if name and each.startswith(name.casefold())]
        words = self._commands[name].words() if name in self._commands else []
        return [word for word in words if word.casefold().startswith(rest.casefold())]

    def _help(self, name: str) -> None:
        if name and name not in self._commands:
            self._rules(name)
            return
        if not name:
            self.screen.say(_HOW_TO_MOVE)
        for command in [self._commands[name]] if name else self._commands.values():
            self.screen.define(command.form, command.text)
        if clashes := [each for each in self.names if each in self.session.match.game.rules.actions]:
            self.screen.say(
                f"`{clashes[0]}` is also a move in this game. For the command, type `/{clashes[0]}`."
            )

    def _names(self) -> list[str]:
        return rulebook.rule_names(self.session.match.game)

    def _rules(self, name: str) -> None:
        game = self.session.match.game
        rulebook.show_rule(self.screen, game, name) if name else rulebook.outline(self.screen, game)

    def _why(self, _: str) -> None:
        """Only for the seat that was refused: the values may be its secrets."""
        state, viewer, error = self.session.refused or (None, None, None)
        current = state is self.session.match.state and viewer == self.session.audience.viewer
        self.screen.say(
            error.diagnostics[0].message if error and current else "No move has just been refused."
        )

    def _board(self, _: str) -> None:
        self.session.audience.drawn = None
        self.session.stale = True

    def _moves(self, _: str) -> None:
        if menu := self.session.menu:
            menu.widen(flat=True)
            show_menu(self.screen, self.session.match.state, menu)
        else:
            self.screen.say("There is nothing to choose.")

    def _hint(self, name: str) -> None:
        match = self.session.match
        if not (self.session.menu and (seat := match.asked)):
            self.screen.say("There is nothing to choose.")
            return
        name = name or "search"
        with self.screen.busy("Thinking"):
            move = match.consult(seat, name)()
        self.screen.say(f"The {name} bot would play: {move}")

    def _undo(self, count: str) -> None:
        self._travel(self.session.match.undo, count, "undo", "Taken back.")

    def _redo(self, count: str) -> None:
        self._travel(self.session.match.redo, count, "redo", "Made again.")

    def _travel(self, step: Callable[[], bool], count: str, name: str, done: str) -> None:
        if count not in ("", "all") and not (count.isdecimal() and int(count[:9]) > 0):
            raise spec_error("bad-argument", f"`{count}` is no number of moves.", None, f"Type `{name} 2`.")
        tries = itertools.count() if count == "all" else range(int(count[:9] or 1))
        if not sum(1 for _ in itertools.takewhile(lambda _: step(), tries)):
            self.screen.say(f"There is nothing to {name}.")
            return
        self.session.match.save()
        self.session.audience.rewind()
        self.session.stale = True
        self.screen.say(done)

    def _save(self, name: str, overwrite: bool = False) -> None:
        match = self.session.match
        stem = file_stem(match.game)
        unused = (
            Path(f"{stem}-{n}.yaml") for n in itertools.count(1) if not os.path.lexists(f"{stem}-{n}.yaml")
        )
        path, record = _path(name) if name else next(unused), match.timeline.record()
        try:
            record.save(path, overwrite or self._is_own(path))
        except RecordError as error:
            found = error.diagnostics[0]
            fix = f"Choose another name, or replace it with `save! {name}`."
            raise RecordError(replace(found, fix=fix) if found.code == "file-exists" else found) from None
        self._saved[path] = str(record)
        waiting = " Choices that are still secret are not in it." * bool(match.chosen)
        self.screen.say(f"Saved as {path}.{waiting}")

    def _is_own(self, path: Path) -> bool:
        try:
            return path in self._saved and path.read_bytes() == self._saved[path].encode()
        except OSError:
            return False

    def _load(self, name: str) -> None:
        if not name:
            raise spec_error("bad-argument", "`load` needs the name of a file.", None, "Type `load FILE`.")
        session, old = self.session, self.session.match
        timeline, notes = take_up(Record.read(_path(name)), old.timeline.seed, self.screen.interactive)
        bots = [f"{seat}={bot}" for seat, bot in old.bot_names.items() if seat <= timeline.game.players]
        match = Match(timeline, bots, old.engine)
        session.leave()
        self._saved.clear()
        session.sit_down_to(match)
        self.screen.say(f"Loaded {heading(timeline.game)}.", "bold")
        for note in notes:
            self.screen.report(note, "warning")

    def _quit(self, _: str) -> None:
        raise EOFError  # leaving is the same as the end of input


def _is_verb(word: str, menu: Menu) -> bool:
    return any(move.text.split()[0].casefold() == word.casefold() for move in menu.legal)


def _path(typed: str) -> Path:
    quoted = len(typed) > 1 and typed[0] == typed[-1] in "'\""
    return Path(os.path.expanduser(typed[1:-1] if quoted else typed))


def _files() -> list[str]:
    return sorted(path.name for path in Path().glob("*.y*ml") if path.name.isprintable())
