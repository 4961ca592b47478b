"""The loop of play: let chance and the bots move, show a person their position, and act on what they type."""

from __future__ import annotations

import contextlib
from pathlib import Path

from ribbit.errors import Diagnostic, MoveError, RibbitError, nearest
from ribbit.game.move import split_joint
from ribbit.game.state import Outcome
from ribbit.phrases import seats_named
from ribbit.repl import rulebook
from ribbit.repl.commands import Commands
from ribbit.repl.curtain import Curtain
from ribbit.repl.menu import Menu
from ribbit.repl.prompting import show_menu, show_refusal
from ribbit.repl.screen import Screen
from ribbit.repl.table import Table
from ribbit.repl.trouble import breakdown, broken_invariants, without_secrets

LONGEST_GAME = 150_000  # moves: about as many as a record can hold. Bots could go round for ever.


class Session:
    def __init__(self, screen: Screen, table: Table, debug: bool) -> None:
        self.screen, self.debug = screen, debug
        self.commands = Commands(self)
        self.menu: Menu | None = None
        self.stale = True  # the position has changed since it was last shown
        self.seat_at(table)

    def seat_at(self, table: Table) -> None:
        """Begin, or go over to another game."""
        self.table, self.stale = table, True
        table.paced = self.screen.interactive and not table.has_choices and bool(table.people)
        self.curtain = Curtain(self.screen, table, self.debug)
        self._explained: set[tuple[int | None, str]] = set()  # actions, by the seat that was told
        self._warned: set[str] = set()
        table.save()

    @property
    def fault(self) -> Diagnostic | None:
        return breakdown(self.table.timeline.passages[-1])

    @property
    def outcome(self) -> Outcome | None:
        return None if self.fault else self.table.state.outcome

    @property
    def too_long(self) -> bool:
        return len(self.table.timeline) >= LONGEST_GAME and not self.outcome

    def _introduce(self, notes: list[Diagnostic]) -> None:
        table, say = self.table, self.screen.say
        rulebook.introduce(self.screen, table.game)
        who = "You play" if len(table.people) == 1 else "People play"
        sentences = [f"{who} {seats_named(table.people)}."] if table.people else []
        for name in dict.fromkeys(table.bot_names.values()):
            seats = [seat for seat, bot in table.bot_names.items() if bot == name]
            sentences.append(f"The {name} bot plays {seats_named(seats)}.")
        say(" ".join(sentences + ["Type `help` or `rules` at any time."] * bool(table.people)))
        for note in notes:
            self.screen.report(note, "warning")
        if len(table.timeline):
            say(f"Going on after move {len(table.timeline):,}. `log` tells the game so far.")
        say()

    def run(self, notes: list[Diagnostic]) -> None:
        """Until the game is left, the input ends, or a game that needs nobody is over."""
        try:
            self._introduce(notes)
            with contextlib.suppress(EOFError):
                while self._next():
                    pass
        finally:
            kept = self.leave()
            self._farewell(kept)

    def leave(self) -> Path | None:
        kept = self.table.autosave.close(finished=bool(self.outcome) or self.too_long)
        self.curtain.close()
        return kept

    def _next(self) -> bool:
        self._advance()
        table, over = self.table, bool(self.fault or self.outcome or self.too_long)
        if self.stale:
            self._show(over)
        if over and not (table.people or self.debug):
            return False
        seat, hidden = None if over else table.asked, not over and self.curtain.hides_input()
        prompt = self._prompt(over, seat, hidden)
        line = self.screen.ask(prompt, seat, hidden, self._complete)
        if line.startswith("#") or (not line and not self.screen.interactive):
            return True
        try:
            if command := self.commands.find(line, self.menu):
                if hidden or not prompt:
                    self.screen.say(f"> {line}", "dim")
                command()
            elif not over:
                self._move(line)
            elif not self.screen.interactive or not line:
                return False
            else:
                self.screen.say("No move can be made. Type `undo`, `log`, `save` or `quit`.")
        except MoveError as error:
            show_refusal(self.screen, error, self.debug)
        except RibbitError as error:
            for found in error.diagnostics:
                self.screen.report(found)
        return True

    def _advance(self) -> None:
        table, passages = self.table, self.table.timeline.passages
        while True:
            if self.stale:
                self._warn()
            waits = table.asked if table.state.to_move else table.waits(passages[-1])
            if waits or self.fault or self.outcome or self.too_long:
                return
            if table.state.to_move:
                self.curtain.tell()
            thinking = [seat for seat in table.state.to_move if seat in table.bots]
            with (
                self.screen.busy(f"Waiting for {seats_named(thinking)}")
                if thinking
                else contextlib.nullcontext()
            ):
                table.step()
            self.stale = True

    def _warn(self) -> None:
        table = self.table
        for name, broken in broken_invariants(table.state, with_values=self.debug).items():
            if name not in self._warned:
                self._warned.add(name)
                self.curtain.tell()
                self.screen.report(broken, "warning")
        if table.unsaved and "" not in self._warned:
            self._warned.add("")
            self.screen.say(f"This game is not being saved, as {table.unsaved}. Use `save`.", "yellow")

    def _show(self, over: bool) -> None:
        table, curtain, state = self.table, self.curtain, self.table.state
        seat = None if over else table.asked
        curtain.turn_to(seat)
        curtain.tell()
        curtain.board()
        self.stale, self.menu = False, None
        if over:
            self._result()
        elif seat:
            self.menu = Menu(state.moves(seat), table.names, flat=curtain.hides_input())
            self._explain(seat, self.menu)
        elif table.picks_chance:
            self.menu = Menu([move for move, _ in state.chances()], table.names)
            self.screen.say("Choose what chance does, or press Enter to let it fall.", "bold")
        if self.menu:
            show_menu(self.screen, state, self.menu)

    def _explain(self, seat: int, menu: Menu) -> None:
        """Each action, the first time that a seat can take it."""
        game, state = self.table.game, self.table.state
        phase = f" ({state.phase})" if state.phase else ""
        how = "choose in secret" if self.curtain.hides_input() else "your move"
        self.screen.say(f"Seat {seat}, {how}{phase}.", "bold")
        listener = seat if self.curtain.hot_seat and self.screen.interactive else None
        for name in dict.fromkeys(game.automaton.verbs[move.choice[0]].name for move in menu.legal):
            action = game.rules.actions[name]
            if (listener, name) not in self._explained and (action.text or action.ruling or action.choices):
                self._explained.add((listener, name))
                rulebook.describe_action(self.screen, game, name)

    def _result(self) -> None:
        say = self.screen.say
        if fault := self.fault:
            last = self.table.timeline.passages[-1]
            self.screen.report(fault if self.debug else without_secrets(fault, last), "fault")
            say("The rules cannot go on from here.", "bold")
        elif outcome := self.outcome:
            say(f"Game over: {rulebook.result(outcome)}", "bold green")
        else:
            say(f"The game was stopped after {LONGEST_GAME:,} moves without an end.", "bold")
        if self.screen.interactive and (self.table.people or self.debug):
            say("Press Enter to leave, or type `undo`, `log` or `save`.", "dim")

    def _prompt(self, over: bool, seat: int | None, hidden: bool) -> str:
        if over:
            return "> " * self.screen.typed  # a script may still save, but most have nothing more to say
        if seat:
            begun = " ".join(self.menu.begun) if self.menu else ""
            return f"Seat {seat}{' (typing is hidden)' * hidden}> {begun}{' ' * bool(begun)}"
        turn = self.table.timeline.passages[-1].turn
        return "Chance> " if self.menu else f"Seat {turn}, press Enter to play> " if turn else "Press Enter> "

    def _complete(self, line: str) -> list[str]:
        return [*(self.menu.next_words(line) if self.menu else []), *self.commands.next_words(line)]

    def _move(self, line: str) -> None:
        table, menu, state = self.table, self.menu, self.table.state
        if menu is None or not (line or state.to_move):
            table.step()
        elif not line:
            menu.widen()
            show_menu(self.screen, state, menu)
            return
        elif len(parts := split_joint(line)) > 1 and len(state.to_move) > 1:
            self._move_together(parts)
        elif len(found := menu.fitting(line)) == 1:
            table.choose(found[0])
        elif found:
            menu.narrow(found)
            show_menu(self.screen, state, menu)
            return
        else:
            self._refuse(line, menu)
            return
        self.stale = True

    def _move_together(self, parts: list[str]) -> None:
        """`a & b`, as a record has it: a move for each person who has still to choose."""
        table = self.table
        if self.curtain.hot_seat and self.screen.interactive:  # a refusal would tell of the next seat's hand
            raise MoveError(
                Diagnostic("invalid-move", "Type only your own move.", None, "Each seat is asked in turn.")
            )
        seats = [seat for seat in table.state.to_move if seat in table.people and seat not in table.chosen]
        if len(parts) != len(seats):
            message = f"That is {len(parts)} moves, but they are for {seats_named(seats)}."
            raise MoveError(Diagnostic("invalid-move", message, None, "Give one for each, in seat order."))
        for move in [table.state.find(seat, part) for seat, part in zip(seats, parts, strict=True)]:
            table.choose(move)

    def _refuse(self, line: str, menu: Menu) -> None:
        state, seat, text = self.table.state, self.table.asked, menu.spelt_out(line)
        word = text.split()[0]
        if line.isdecimal():
            self.screen.say(f"No move in the list has the number {line[:20]}.", "red")
        elif seat and word.casefold() not in map(str.casefold, state.game.rules.actions):
            known = [*state.game.rules.actions, *self.commands.names]
            fix = nearest(word, known, "Type a number from the list, or `help`.")
            self.screen.say(f"`{word[:80]}` is neither a move nor a command. {fix}", "red")
        else:
            state.find(seat, text) if seat else state.read(text)

    def _farewell(self, kept: Path | None) -> None:
        if kept is None or self.table.unsaved:
            return
        if self.outcome or self.too_long:
            self.screen.say(f"The record is in {kept}", "dim")
        else:
            self.screen.say("The game is saved. `ribbit play --resume` continues it.")
