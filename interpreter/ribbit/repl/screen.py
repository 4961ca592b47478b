"""Where a game is shown and its moves come from. This plain kind serves pipes and simple terminals."""

from __future__ import annotations

import getpass
import sys
import textwrap
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext

from rich.text import Text

from ribbit.display.board import draw_board
from ribbit.display.console import make_console, render, safe
from ribbit.display.story import Line
from ribbit.errors import Diagnostic, plain
from ribbit.game.state import State

Completer = Callable[[str], Iterable[str]]  # from a line so far, to what its last word could be

_WIDEST = 100
_LONGEST_LINE = 10_000  # characters of input
_LINE_STYLES = {"move": "bold", "ending": "bold green", "note": "dim italic", "event": ""}


class Screen:
    def __init__(self, ascii: bool = False, stderr: bool = False) -> None:
        self.console = make_console(stderr)
        self.ascii = ascii or not self.console.encoding.startswith("utf")
        self.typed = bool(sys.stdin and sys.stdin.isatty())
        self.interactive = self.typed and self.console.file.isatty()

    @property
    def width(self) -> int:
        return min(self.console.width, _WIDEST) if self.console.file.isatty() else 80

    def show(self, text: Text) -> None:
        if self.console.is_terminal:
            self.console.print(text, soft_wrap=True)
        else:  # several times quicker, which counts when a script plays
            print(text.plain, file=self.console.file, flush=True)

    def say(self, text: str = "", style: str = "", indent: int = 0, hanging: int = 0) -> None:
        self.show(self._wrapped(text, style, indent, hanging))

    def define(self, term: str, meaning: str) -> None:
        entry = self._wrapped(f"{term}: {meaning}" if meaning else term, "", 2, 4)
        entry.stylize("bold", 2, 2 + len(plain(term)))
        self.show(entry)

    def story(self, lines: list[Line]) -> None:
        told = [
            self._wrapped(line.text, _LINE_STYLES[line.kind], 2 * (line.kind in ("event", "note")), 2)
            for line in lines
        ]
        if told:
            self.show(Text("\n").join(told))

    def draw(self, state: State, seat: int | None, secrets: bool) -> Text:
        return draw_board(state, seat, secrets=secrets, width=self.width, ascii=self.ascii)

    def board(self, board: Text) -> None:
        if board:
            self.show(Text("\n") + board + "\n")

    def report(self, diagnostic: Diagnostic, label: str = "error") -> None:
        """With its place in the file."""
        heading, *rest = render(diagnostic, label).split()
        lines = [*heading.wrap(self.console, self.width), *rest]
        for line in lines:
            line.rstrip()
        self.show(Text("\n").join(lines))

    def clear(self) -> None:
        self.console.line(self.console.height)

    def busy(self, label: str) -> AbstractContextManager[None]:
        """Shows what is being waited for, where that can be rubbed out afterwards."""
        return nullcontext()

    def ask(self, prompt: str, seat: int | None, hidden: bool, complete: Completer | None) -> str:
        """One line, or EOFError. What is typed at a `hidden` prompt is never shown."""
        if hidden and self.typed:
            return getpass.getpass(prompt)
        print(plain(prompt), end="", file=self.console.file, flush=True)
        line = sys.stdin.readline(_LONGEST_LINE) if sys.stdin else ""
        typed = line.lstrip("\ufeff").strip()
        if prompt and not (self.interactive and line):
            self.show(safe("" if hidden else typed))
        if not line:
            raise EOFError
        return typed

    def _wrapped(self, text: str, style: str, indent: int, hanging: int) -> Text:
        first, later = " " * indent, " " * (indent + hanging)
        filled = textwrap.fill(
            plain(text),
            max(self.width, 20),
            initial_indent=first,
            subsequent_indent=later,
            break_long_words=False,
            break_on_hyphens=False,
        )
        return Text.assemble((filled, style))
