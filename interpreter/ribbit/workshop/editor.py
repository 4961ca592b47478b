"""The editor on one page: it keeps in step with the bench's text, marks problems and completes words."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict

from nicegui import ui
from nicegui.events import GenericEventArguments

from ribbit import limits
from ribbit.authoring.assistance import Vocabulary, complete, explain
from ribbit.errors import Diagnostic, plain
from ribbit.workshop import panes
from ribbit.workshop.bench import Bench

_MOST_MARKS = 20


class Editor(ui.element, component="editor.js"):
    """A text that the server sends has a number, and so has each that the browser sends."""

    def __init__(self, bench: Bench, act: Callable[[str], None]) -> None:
        super().__init__()
        self.bench, self._selected = bench, bench.selected
        self._text, self._sent, self._heard = bench.draft.text, 0, 0
        self._bases = {0: bench.draft.base}  # what the file held, for each text that was sent
        self._parts: list[str] = []
        self._marked: object = None
        self._props.update(text=self._text, name=str(bench.draft.path), longest=limits.FILE_BYTES)
        self.on("edit", self._edited)
        self.on("ask", self._asked)
        self.on("act", lambda event: act(str(event.args)))

    def refresh(self) -> None:
        bench = self.bench
        if bench.draft.text != self._text:
            self._text, self._sent = bench.draft.text, self._sent + 1
            self.run_method("replace", self._text, self._sent, self._heard)
        self._bases[self._sent] = bench.draft.base
        if (chosen := bench.selected) is not self._selected:
            self._selected = chosen
            if chosen and chosen.text == self._text:
                start, end = (
                    len(chosen.text[:at].encode("utf-16-le", "replace")) // 2
                    for at in (chosen.start, chosen.end)
                )
                self.run_method("select", start, end)
        found = [(each, "error", index) for index, each in enumerate(bench.errors)]
        found += [(flaw.diagnostic, "fault", -1) for flaw in bench.flaws if flaw.fault and not bench.errors]
        marks = [mark for each in found[:_MOST_MARKS] if (mark := self._mark(*each))]
        lit = bench.table.result.lit if bench.table.result else None
        marked = marks, lit.line if lit and bench.own(lit) else 0, self._heard
        if marked != self._marked:
            self._marked = marked
            self.run_method("mark", *marked)

    def _mark(self, found: Diagnostic, kind: str, index: int) -> dict[str, object] | None:
        if not (place := self.bench.own_place(found)):
            return None
        said = plain(f"{found.message} {found.fix}".strip()[:400])
        label = panes.mend_label(self.bench, found) if index >= 0 else ""
        return {
            "line": place.line,
            "column": place.column,
            "kind": kind,
            "said": said,
            "label": label,
            "deed": f"mend:{index}",
        }

    def _edited(self, event: GenericEventArguments) -> None:
        match event.args:
            case {
                "part": str(part),
                "index": int(index),
                "of": int(count),
                "number": int(number),
                "after": int(after),
            }:
                self._parts[index:] = [part]
                if not len(self._parts) == index + 1 == count:
                    return
                text, self._parts = "".join(self._parts), []
                self._text, self._heard, self._sent = text, number, after
                self._bases = {after: self._bases.get(after, self.bench.draft.base)}
                self.bench.edit(text, self._bases[after])

    def _asked(self, event: GenericEventArguments) -> None:
        vocabulary = self.bench.book.vocabulary if self.bench.book else Vocabulary()
        match event.args:
            case {"number": int(number), "before": str(before), "after": str(after)}:
                hint = explain(before, after, vocabulary)
                self.run_method("answer", number, hint and asdict(hint))
            case {"number": int(number), "before": str(before), "asked": bool(asked)}:
                length, hints = complete(before, vocabulary, asked)
                self.run_method("answer", number, {"length": length, "hints": list(map(asdict, hints))})
