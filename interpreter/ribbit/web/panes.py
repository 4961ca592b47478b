"""The NiceGUI elements that put trees of markup, and whole tables, on a page."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from nicegui import ui
from nicegui.events import GenericEventArguments

from ribbit.web.markup import Child
from ribbit.web.page import regions, written
from ribbit.web.visit import Visit

_STYLE = Path(__file__).with_name("table.css").read_text(encoding="utf-8")

Act = Callable[[str, str, dict[str, str]], None]  # takes a deed, the page's ticket, and a form's fields


def add_style() -> None:
    """Once for each page. It applies inside elements of the class `rb`."""
    ui.add_head_html(f"<style>{_STYLE}</style>")


class Drawing(ui.element, component="drawing.js"):
    """Shows a tree, and reports clicks on what has a `data-do` and forms that have a `data-send`."""

    def __init__(self, tree: Child = None, act: Act | None = None, measures: bool = False) -> None:
        """One that `measures` reports `narrow:yes` or `narrow:no` when its width calls for it."""
        super().__init__()
        self._props.update(tree=written(tree), measures=measures)
        self._act = act
        self.on("act", self._heard)

    def show(self, tree: Child) -> None:
        self.show_written(written(tree))

    def show_written(self, tree: str) -> None:
        if tree != self._props["tree"]:
            self._props["tree"] = tree
            self.update()

    def _heard(self, event: GenericEventArguments) -> None:
        match event.args:
            case {"deed": str(deed), "ticket": str(ticket), "form": dict(form)} if self._act:
                self._act(deed, ticket, {name: text for name, text in form.items() if isinstance(text, str)})


class TablePane(ui.element):
    """A visit's whole table. It follows the room for as long as it is on a page."""

    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self.visit = visit
        self.classes("rb")
        self._regions: dict[str, Drawing] = {}
        with self, ui.element("main").classes("rb-table"):
            self._add("header", "boards", "middle", "own", "prompt")
            with ui.element().classes("rb-side"):
                self._add("seats", "story", "entry")
            self._add("sheet")
        visit.changed = self.refresh
        visit.room.watchers.append(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        if not self.is_deleted:
            for name, tree in regions(self.visit).items():
                self._regions[name].show_written(tree)

    def _add(self, *names: str) -> None:
        for name in names:
            self._regions[name] = Drawing(None, self._act, name == "boards").classes(f"rb-at-{name}")

    def _act(self, deed: str, ticket: str, form: dict[str, str]) -> None:
        self.visit.act(deed, ticket, form.get("text", ""))

    def _handle_delete(self) -> None:
        self.visit.room.watchers.remove(self.refresh)
        super()._handle_delete()
