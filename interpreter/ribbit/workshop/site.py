"""The workshop as a whole: the way from an empty folder to an open file, and what each click does."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from nicegui import ui

from ribbit.authoring import patches, scaffold
from ribbit.authoring.patches import Data
from ribbit.errors import Diagnostic, RibbitError, plain, spec_error
from ribbit.game.record import write_whole
from ribbit.seats import with_seats
from ribbit.source.files import too_large
from ribbit.source.library import Bundled, bundled_games
from ribbit.web.panes import Drawing
from ribbit.workshop import panes
from ribbit.workshop.bench import LONG_SEARCH, Bench, Result
from ribbit.workshop.draft import Draft
from ribbit.workshop.editor import Editor
from ribbit.workshop.parts import number

_STYLE = Path(__file__).with_name("workshop.css").read_text(encoding="utf-8")

Form = dict[str, str]


class Workshop:
    """All its pages show the same file."""

    def __init__(self, folder: Path, draft: Draft | None, name: str = "my-rule") -> None:
        self.folder, self.name, self._draft = folder, name, draft
        self.bench: Bench | None = None
        self._frames: list[ui.element] = []

    def start(self) -> None:
        self.open(self._draft)

    def close(self) -> None:
        if self.bench:
            self.bench.close()

    def open(self, draft: Draft | None) -> None:
        self.close()
        self.bench = Bench(draft) if draft else None
        self._frames = [frame for frame in self._frames if not frame.is_deleted]
        for frame in self._frames:
            self._fill(frame)

    def page(self, role: str) -> None:
        ui.add_head_html(f"<style>{_STYLE}</style>")
        self._frames.append(ui.element().classes("ws"))
        self._fill(self._frames[-1])

    def _fill(self, frame: ui.element) -> None:
        def draw(said: tuple[Diagnostic, ...] = ()) -> None:
            drawing.show(panes.start(bundled_games(), self._files(), self.name, said))

        def act(deed: str, _: str, form: Form) -> None:
            try:
                if deed == "new":
                    self.open(Draft(self._create(form.get("name", ""), form.get("of", ""))))
                elif file := next((each for each in self._files() if deed == f"open:{each.name}"), None):
                    self.open(Draft(file))
            except RibbitError as error:
                draw(error.diagnostics)

        frame.clear()
        with frame:
            ui.page_title(
                f"{plain(self.bench.draft.path.name)} - Ribbit" if self.bench else "Ribbit workshop"
            )
            if self.bench:
                _Page(self, self.bench)
            else:
                drawing = Drawing(None, act)
                draw()

    def _files(self) -> list[Path]:
        """A link could lead out of the folder."""
        specs = (path for path in self.folder.glob("[!.]*") if path.suffix.lower() in (".yaml", ".yml"))
        return sorted(path for path in specs if path.is_file() and not path.is_symlink())

    def _create(self, name: str, of: str) -> Path:
        if re.search(r'[/\\:*?"<>|]', name) or name.startswith("."):
            fix = "Use letters, digits and hyphens."
            raise spec_error(
                "bad-argument", f"'{name[:60]}' cannot be the name of a file in this folder.", None, fix
            )
        path = self.folder / scaffold.file_for("-".join(name.split()))
        text = scaffold.new_variant(path, Bundled(of)) if of in bundled_games() else scaffold.new_game(path)
        # The comments about commands are for those who have only a terminal.
        text = text[text.index("ribbit: 1") :]
        write_whole(path, text[: text.index("\n\n#") + 1] if of in bundled_games() else text)
        return path


class _Page(ui.element):
    def __init__(self, workshop: Workshop, bench: Bench) -> None:
        super().__init__()
        self.workshop, self.bench, self.tab = workshop, bench, "rules"
        self._book: object = ()
        with self.classes("ws-page"):
            self.header = Drawing(None, self.act).classes("ws-top")
            with ui.element().classes("ws-left"):
                self.notices = Drawing(None, self.act).classes("ws-notices")
                self.editor = Editor(bench, self.act).classes("ws-editor")
                self.verdicts = Drawing(None, self.act).classes("ws-verdicts")
            with ui.element().classes("ws-right"):
                self.tabs = Drawing(None, self.act)
                self.panes = {
                    name: ui.element().classes("ws-pane").props("role=tabpanel") for name in panes.TABS
                }
        self.drawings = {}
        for name, pane in self.panes.items():
            with pane:
                self.drawings[name] = Drawing(None, self.act)
        with self.panes["play"]:
            self.game = Drawing(None, lambda deed, _, form: bench.play(deed, form.get("text", "")))
        bench.watchers.append(self.refresh)
        self.refresh()

    def _handle_delete(self) -> None:
        self.bench.watchers.remove(self.refresh)
        super()._handle_delete()

    def refresh(self) -> None:
        bench = self.bench
        if bench.sound and self.tab in ("ask", "compare"):  # what is in sight follows the text
            study = bench.asking if self.tab == "ask" else bench.measuring
            if not (study.result or study.problems or study.worker.busy):
                (bench.ask if self.tab == "ask" else bench.measure)()
        self.editor.refresh()
        self.header.show(panes.header(bench))
        self.notices.show(panes.notices(bench))
        self.verdicts.show(panes.verdicts(bench))
        self.tabs.show(panes.tabs(self.tab))
        for name, pane in self.panes.items():
            pane.classes(**{"remove" if name == self.tab else "add": "ws-hidden"})
        if bench.book is not self._book:
            self._book = bench.book
            self.drawings["rules"].show(panes.rules(bench.book))
            self.drawings["words"].show(panes.words(bench.book))
        self.drawings["ask"].show(panes.ask(bench))
        self.drawings["compare"].show(panes.compare(bench))
        self.drawings["play"].show(panes.seating(bench))
        if bench.table.result:
            self.game.show(bench.table.result.tree)
        # Under rules that have since changed, the table stays in sight but is greyed, and takes no clicks.
        self.game.props(**{"remove" if bench.table.result else "add": "inert"})

    def act(self, deed: str, _: str = "", form: Form | None = None) -> None:
        """Whatever the browser sent. What is out of date does nothing."""
        verb, _, rest = deed.partition(":")
        if verb == "leave":
            self.workshop.open(None)
            return
        with self.bench.reporting():
            self._file(verb, rest)
            self._change(verb, rest, form or {})
            self._study(verb, rest, form or {})
        self.bench.notice()

    def _file(self, verb: str, rest: str) -> None:
        bench, draft = self.bench, self.bench.draft
        if verb == "save" or (verb == "mine" and rest == str(hash(draft.on_disk))):
            draft.save(over=draft.on_disk if verb == "mine" else None)
        if verb == "too-long":
            raise too_large("With that, the text")
        if verb in ("copy", "both"):
            bench.said = [f"Your text is saved as `{draft.save_copy().name}`."]
        if verb in ("theirs", "both"):
            draft.revert()

    def _change(self, verb: str, rest: str, form: Form) -> None:
        bench = self.bench
        index, _, path = rest.partition(":")
        rules = (rule for top in (bench.book.rules if bench.book else ()) for rule in top.walk())
        if verb == "undo":
            self.editor.run_method("undo")
        elif verb == "line":
            self.editor.run_method("goTo", number(rest) or 1)
        elif verb == "rule":
            bench.write(lambda text: patches.found(text, rest.split(".")))
        elif verb == "patch" and (rule := next((each for each in rules if each.path == path), None)):
            for patch in _item(rule.patches, index):
                bench.write(patch.applied)
        elif verb == "mend":
            for found in _item(bench.errors, rest):
                if found.place and bench.own(found.place):
                    bench.write(partial(patches.mended, diagnostic=found, place=found.place))
        elif verb == "retire":
            for name in [each for each in panes.retirable(bench) if rest in ("", each)]:
                bench.write(partial(patches.listed, key="retire", item=name))
        elif (
            verb == "version"
            and bench.book
            and form.get("of", "") in (each.name for each in bench.book.versions)
        ):
            bench.write(partial(patches.put, keys=["of"], value=form["of"]))
        elif verb == "option":
            bench.set_option(rest, _option_value(form))

    def _study(self, verb: str, rest: str, form: Form) -> None:
        bench, players = self.bench, number(form.get("players"))
        if verb == "tab" and rest in panes.TABS:
            self.tab = rest
            if rest == "play" and not bench.sitting:
                bench.new_game()
        elif verb == "longer":
            bench.search(LONG_SEARCH)
        elif verb == "ask":
            bench.question = players, form.get("condition", "").strip(), form.get("ending", "")
            bench.ask()
        elif verb == "compare":
            bench.compare_form = (
                players,
                form.get("bot", "random"),
                number(form.get("games")),
                form.get("measure", "").strip(),
            )
            bench.measure()
        elif verb == "compare-with" and rest in panes.BOTS:
            bench.compare_form = bench.compare_form[0], rest, None, bench.compare_form[3]
            bench.measure()
        elif verb == "story":
            index, _, which = rest.partition(":")
            for flaw in _item(bench.flaws, index):
                for story in _item(flaw.stories, which):
                    self.tab, code = "play", flaw.diagnostic.code
                    bench.tell(story, "How it happens", name=code, finding=flaw.diagnostic)
        elif verb == "answer" and bench.asking.result and (found := bench.asking.result.story):
            self.tab, (_, condition, ending) = "play", bench.question
            title = f"A game that reaches: {' and '.join(filter(None, [condition, ending]))}"
            bench.tell(found, title, name="found", then=(condition,) if condition else ())
        elif verb == "set-up":
            bench.new_game(
                set_up=tuple(
                    (key, form[key]) for key in ("given", "at", "player") if form.get(key, "").strip()
                )
            )
        elif verb == "new-game":
            bench.new_game()
        elif verb == "seats" and (old := bench.sitting):
            bots = tuple(form.get(f"seat{seat}", bot) for seat, bot in with_seats(old.bots))
            bench.sitting = replace(old, bots=bots, secrets="secrets" in form, picks_chance="chance" in form)
            fewest = bench.settings.player_counts[0] if bench.settings else None
            bench.new_game(players=players) if players != (old.players or fewest) else bench.play("")


def _item(items: tuple[Result, ...], index: str) -> tuple[Result, ...]:
    """The one of this number, or none."""
    at = number(index)
    return () if at is None else items[at : at + 1]


def _option_value(form: Form) -> Data:
    if "list" in form:
        return [*re.findall(r"[^\s,\[\]]+", form["list"])]
    return form["value"].strip() if "value" in form else str("flag" in form).lower()
