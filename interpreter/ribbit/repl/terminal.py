"""A screen with line editing, Tab completion and a history for each seat."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completion
from prompt_toolkit.completion import Completer as LineCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import DummyHistory, InMemoryHistory
from prompt_toolkit.layout.processors import Processor, Transformation, TransformationInput
from prompt_toolkit.output import create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.shortcuts import CompleteStyle

from ribbit.repl.screen import Completer, Screen

_ERASE_SCROLLBACK = "\x1b[3J"


class _Words(LineCompleter):
    def __init__(self, complete: Completer) -> None:
        self.complete = complete

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor
        for word in self.complete(line):
            yield Completion(f"{word} ", -len(line.rpartition(" ")[2]), word)


class _Unseen(Processor):
    def apply_transformation(self, transformation_input: TransformationInput) -> Transformation:
        return Transformation([], source_to_display=lambda _: 0, display_to_source=lambda _: 0)


class Terminal(Screen):
    def __init__(self, ascii: bool, stderr: bool) -> None:
        super().__init__(ascii, stderr)
        self._histories: dict[int | None, InMemoryHistory] = defaultdict(InMemoryHistory)
        self._output = create_output(self.console.file)  # type: ignore[arg-type]
        if isinstance(self._output, Vt100_Output):
            self._output.enable_cpr = False  # one line needs no cursor reports, and some terminals give none

    def clear(self) -> None:
        self._output.erase_screen()
        self._output.write_raw(_ERASE_SCROLLBACK)
        self._output.cursor_goto(0, 0)
        self._output.flush()

    @contextmanager
    def busy(self, label: str) -> Iterator[None]:
        self._output.write(f"{label}...")
        self._output.flush()
        try:
            yield
        finally:
            self._output.write_raw("\r")
            self._output.erase_end_of_line()
            self._output.flush()

    def ask(self, prompt: str, seat: int | None, hidden: bool, complete: Completer | None) -> str:
        # Not even stars are shown for a secret, as their number would tell one move from another.
        session: PromptSession[str] = PromptSession(
            history=DummyHistory() if hidden else self._histories[seat],
            completer=_Words(complete) if complete and not hidden else None,
            complete_style=CompleteStyle.READLINE_LIKE,
            input_processors=[_Unseen()] if hidden else None,
            output=self._output,
        )
        return session.prompt(prompt).strip()
