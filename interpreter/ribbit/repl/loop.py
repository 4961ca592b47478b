"""The loop of play: let chance and the bots move, show a person their position, and act on what they type."""

from __future__ import annotations

import contextlib
from pathlib import Path

from ribbit.errors import Diagnostic, MoveError, RibbitError, nearest
from ribbit.game.move import split_joint
from ribbit.phrases import seats_named
from ribbit.repl import rulebook
from ribbit.repl.commands import Commands
from ribbit.repl.debug import debug_commands
from ribbit.repl.menu import Menu
from ribbit.repl.prompting import show_menu, show_refusal
from ribbit.repl.session import Session
from ribbit.table.match import Match
from ribbit.table.status import broken_invariants, result, without_secrets


class PlayLoop:
    def __init__(self, session: Session) -> None:
        self.session, self.screen, self.debug = session, session.screen, session.debug
        self.commands = Commands(session, debug_commands(session) if session.debug else [])

    @property
    def match(self) -> Match:
        return self.session.match

    def _introduce(self, notes: list[Diagnostic]) -> None:
        match, say = self.match, self.screen.say
        rulebook.introduce(self.screen, match.game)
        who = "You play" if len(match.people) == 1 else "People play"
        sentences = [f"{who} {seats_named(match.people)}."] if match.people else []
        for name in dict.fromkeys(match.bot_names.values()):
            seats = [seat for seat, bot in match.bot_names.items() if bot == name]
            sentences.append(f"The {name} bot plays {seats_named(seats)}.")
        say(" ".join(sentences + ["Type `help` or `rules` at any time."] * bool(match.people)))
        for note in notes:
            self.screen.report(note, "warning")
        if len(match.timeline):
            say(f"Going on after move {len(match.timeline):,}. `log` tells the game so far.")
        say()

    def run(self, notes: list[Diagnostic]) -> None:
        """Until the game is left, the input ends, or a game that needs nobody is over."""
        try:
            self._introduce(notes)
            with contextlib.suppress(EOFError):
                while self._next():
                    pass
        finally:
            kept = self.session.leave()
            self._farewell(kept)

    def _next(self) -> bool:
        self._advance()
        match, over = self.match, self.match.over
        if self.session.stale:
            self._show(over)
        if over and not (match.people or self.debug):
            return False
        seat, hidden = None if over else match.asked, not over and self.session.audience.hides_input()
        prompt = self._prompt(over, seat, hidden)
        line = self.screen.ask(prompt, seat, hidden, self._complete)
        if line.startswith("#") or (not line and not self.screen.interactive):
            return True
        try:
            if command := self.commands.find(line, self.session.menu):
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
            self.session.refused = self.match.state, self.session.audience.viewer, error
            show_refusal(self.screen, error, self.debug)
        except RibbitError as error:
            for found in error.diagnostics:
                self.screen.report(found)
        return True

    def _advance(self) -> None:
        match, passages = self.match, self.match.timeline.passages
        while True:
            if self.session.stale:
                self._warn()
            waits = match.asked if match.state.to_move else match.waits(passages[-1])
            if waits or self.match.over:
                return
            if match.state.to_move:
                self.session.audience.tell()
            thinking = [seat for seat in match.state.to_move if seat in match.bots]
            with (
                self.screen.busy(f"Waiting for {seats_named(thinking)}")
                if thinking
                else contextlib.nullcontext()
            ):
                match.step()
            self.session.stale = True

    def _warn(self) -> None:
        match = self.match
        for name, broken in broken_invariants(match.state, with_values=self.debug).items():
            if name not in self.session.warned:
                self.session.warned.add(name)
                self.session.audience.tell()
                self.screen.report(broken, "warning")
        if match.unsaved and "" not in self.session.warned:
            self.session.warned.add("")
            self.screen.say(f"This game is not being saved, as {match.unsaved}. Use `save`.", "yellow")

    def _show(self, over: bool) -> None:
        match, audience, state = self.match, self.session.audience, self.match.state
        seat = None if over else match.asked
        audience.turn_to(seat)
        audience.tell()
        audience.board()
        self.session.stale, self.session.menu = False, None
        if over:
            self._result()
        elif seat:
            self.session.menu = Menu(state.moves(seat), match.names, flat=audience.hides_input())
            self._explain(seat, self.session.menu)
        elif match.picks_chance:
            self.session.menu = Menu([move for move, _ in state.chances()], match.names)
            self.screen.say("Choose what chance does, or press Enter to let it fall.", "bold")
        if self.session.menu:
            show_menu(self.screen, state, self.session.menu)

    def _explain(self, seat: int, menu: Menu) -> None:
        """Each action, the first time that a seat can take it."""
        game, state = self.match.game, self.match.state
        phase = f" ({state.phase})" if state.phase else ""
        how = "choose in secret" if self.session.audience.hides_input() else "your move"
        self.screen.say(f"Seat {seat}, {how}{phase}.", "bold")
        listener = seat if self.session.audience.hot_seat and self.screen.interactive else None
        for name in dict.fromkeys(game.automaton.verbs[move.choice[0]].name for move in menu.legal):
            action = game.rules.actions[name]
            if (listener, name) not in self.session.explained and (
                action.text or action.ruling or action.choices
            ):
                self.session.explained.add((listener, name))
                rulebook.describe_action(self.screen, game, name)

    def _result(self) -> None:
        say = self.screen.say
        if fault := self.match.fault:
            last = self.match.timeline.passages[-1]
            self.screen.report(fault if self.debug else without_secrets(fault, last), "fault")
            say("The rules cannot go on from here.", "bold")
        elif outcome := self.match.outcome:
            say(f"Game over: {result(outcome)}", "bold green")
        else:
            say(f"The game was stopped after {len(self.match.timeline):,} moves without an end.", "bold")
        if self.screen.interactive and (self.match.people or self.debug):
            say("Press Enter to leave, or type `undo`, `log` or `save`.", "dim")

    def _prompt(self, over: bool, seat: int | None, hidden: bool) -> str:
        if over:
            return "> " * self.screen.typed  # a script may still save, but most have nothing more to say
        if seat:
            begun = " ".join(self.session.menu.begun) if self.session.menu else ""
            return f"Seat {seat}{' (typing is hidden)' * hidden}> {begun}{' ' * bool(begun)}"
        turn = self.match.timeline.passages[-1].turn
        return (
            "Chance> "
            if self.session.menu
            else f"Seat {turn}, press Enter to play> "
            if turn
            else "Press Enter> "
        )

    def _complete(self, line: str) -> list[str]:
        return [
            *(self.session.menu.next_words(line) if self.session.menu else []),
            *self.commands.next_words(line),
        ]

    def _move(self, line: str) -> None:
        match, menu, state = self.match, self.session.menu, self.match.state
        if menu is None or not (line or state.to_move):
            match.step()
        elif not line:
            menu.widen()
            show_menu(self.screen, state, menu)
            return
        elif len(parts := split_joint(line)) > 1 and len(state.to_move) > 1:
            self._move_together(parts)
        elif len(found := menu.fitting(line)) == 1:
            match.choose(found[0])
        elif found:
            menu.narrow(found)
            show_menu(self.screen, state, menu)
            return
        else:
            self._refuse(line, menu)
            return
        self.session.stale = True

    def _move_together(self, parts: list[str]) -> None:
        """`a & b`, as a record has it: a move for each person who has still to choose."""
        match = self.match
        if (
            self.session.audience.hot_seat and self.screen.interactive
        ):  # a refusal would tell of the next seat's hand
            raise MoveError(
                Diagnostic("invalid-move", "Type only your own move.", None, "Each seat is asked in turn.")
            )
        seats = match.yet_to_choose
        if len(parts) != len(seats):
            message = f"That is {len(parts)} moves, but they are for {seats_named(seats)}."
            raise MoveError(Diagnostic("invalid-move", message, None, "Give one for each, in seat order."))
        for move in [match.state.find(seat, part) for seat, part in zip(seats, parts, strict=True)]:
            match.choose(move)

    def _refuse(self, line: str, menu: Menu) -> None:
        state, seat, text = self.match.state, self.match.asked, menu.spelt_out(line)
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
        if kept is None or self.match.unsaved:
            return
        if self.match.outcome or self.match.too_long:
            self.screen.say(f"The record is in {kept}", "dim")
        else:
            self.screen.say("The game is saved. `ribbit play --resume` continues it.")
