"""One open file, and all that is known of its present text. An edit drops whatever was known of the last."""

from __future__ import annotations

import asyncio
import contextlib
import os
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from ribbit.authoring import patches
from ribbit.authoring.patches import Data, Edited
from ribbit.errors import Diagnostic, Place, RibbitError
from ribbit.source.files import shown
from ribbit.source.nodes import pairs_of
from ribbit.source.reader import read_text
from ribbit.source.saves import Saves
from ribbit.workshop import playing, studies
from ribbit.workshop.draft import Draft
from ribbit.workshop.playing import Shown, Sitting
from ribbit.workshop.studies import Answer, Book, Changes, Flaw, Sound, SpecText, Story, Verdicts
from ribbit.workshop.workers import Problems, Work, Worker

Result = TypeVar("Result")

CompareForm = tuple[int | None, str, int | None, str]  # players, bot, games, a measure

PAUSE = 0.35  # seconds without typing, after which the text is read
SEARCH, LONG_SEARCH = 10.0, 90.0  # seconds


@dataclass
class Task(Generic[Result]):
    """One kind of work, and what it has given for the present text."""

    changed: Callable[[], None]
    result: Result | None = None
    problems: Problems = ()
    worker: Worker = field(default_factory=Worker)

    def start(self, work: Work[Result], heard: Callable[[Result], None] | None = None) -> None:
        def hear(result: Result) -> None:
            self.result = result
            heard(result) if heard else None
            self.changed()

        def end(problems: Problems) -> None:
            self.problems = problems
            self.changed()

        self.problems = ()
        self.worker.run(work, hear, end)
        self.changed()

    def drop(self) -> None:
        self.worker.cancel()
        self.result, self.problems = None, ()


class Bench:
    """Everything here runs on the server's event loop."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.opened = draft, draft.base
        self.watchers: list[Callable[[], None]] = []
        self.source = SpecText(draft.path, draft.text)
        self.book: Book | None = None  # outlives an edit, so that there is help while the text is broken
        self.sound: Sound | None = None
        self.settings: Sound | None = None  # the last that there was
        self.static: Verdicts | None = None
        self.reading = Task[Book | Sound | Verdicts](self.publish)
        self.checking = Task[Verdicts](self.publish)
        self.asking = Task[Answer](self.publish)
        self.measuring = Task[Changes](self.publish)
        self.table = Task[Shown](self.publish)
        self.question: tuple[int | None, str, str] = None, "", ""  # players, condition, ending
        self.compare_form: CompareForm = None, "random", None, ""
        self.sitting: Sitting | None = None
        self.said: list[Diagnostic | str] = []
        self.selected: Edited | None = None  # what the last change that was made by a click wrote
        self._loop = asyncio.get_running_loop()
        self._pause: asyncio.TimerHandle | None = None
        self._watching = contextlib.ExitStack()
        self._files: set[Path] = set()
        self._watch(set())
        self._read()

    def close(self) -> None:
        if self._pause:
            self._pause.cancel()
        self._watching.close()
        for study in self._studies:
            study.worker.close()

    def publish(self) -> None:
        for watcher in list(self.watchers):
            watcher()

    @property
    def _studies(self) -> tuple[Task[object], ...]:
        return self.reading, self.checking, self.asking, self.measuring, self.table  # type: ignore[return-value]

    @property
    def errors(self) -> Problems:
        return self.reading.problems or self.checking.problems

    @property
    def verdicts(self) -> Verdicts | None:
        return self.checking.result or self.static

    @property
    def flaws(self) -> tuple[Flaw, ...]:
        return self.verdicts.flaws if self.verdicts else ()

    def own(self, place: Place | None) -> bool:
        return place is not None and place.file == shown(self.draft.path)

    def own_place(self, found: Diagnostic) -> Place | None:
        return next(filter(self.own, [found.place, *(place for _, place in found.related)]), None)

    # The text.

    def edit(self, text: str, base: str | None = None) -> None:
        self.draft.edit(text, base)
        self.said = []
        self.notice()

    def write(self, change: Callable[[str], Edited | None]) -> None:
        """Makes a change for the designer, and shows where."""
        if edited := change(self.draft.text):
            self.selected = edited
            self.edit(edited.text)

    def notice(self, others_changed: bool = False) -> None:
        """Call when the draft's text may have changed."""
        source = SpecText(self.draft.path, self.draft.text, self.source.saves + others_changed)
        if source != self.source:
            self.source, self.sound, self.static = source, None, None
            for study in self._studies:
                study.drop()
            self.sitting = self.sitting and replace(self.sitting, finding=None, pointed=())
            if self._pause:
                self._pause.cancel()
            self._pause = self._loop.call_later(PAUSE, self._read)
        self.publish()

    def _watch(self, files: set[Path]) -> None:
        def saved(paths: set[str]) -> None:
            self.draft.look()
            others = {Path(os.path.realpath(path)) for path in paths} - {self.draft.path}
            self.notice(bool(others & self._files or (others and self.errors)))

        files = {self.draft.path, *files}
        if not files <= self._files:
            self._files |= files
            saves = Saves(self._files, True, lambda paths: self._loop.call_soon_threadsafe(saved, paths))
            with self._watching:  # the old watch ends only once the new one has begun
                self._watching = contextlib.ExitStack()
                self._watching.enter_context(saves)

    # The studies.

    def _read(self) -> None:
        def heard(found: Book | Sound | Verdicts) -> None:
            if isinstance(found, Book):
                self.book = found
                self._watch(set(found.files))
            elif isinstance(found, Verdicts):
                self.static = found
            else:
                self.sound = self.settings = found
                self.search(SEARCH)
                self.play("")

        self.reading.start(partial(studies.read, self.source), heard)

    def search(self, seconds: float) -> None:
        if self.sound:
            self.checking.start(partial(studies.search, self.source, seconds))

    def _players(self, wanted: int | None) -> int | None:
        return wanted if self.sound and wanted in self.sound.player_counts[1:] else None

    def ask(self) -> None:
        self.asking.drop()
        if self.sound and any(self.question[1:]):
            players, condition, ending = self.question
            self.asking.start(partial(studies.ask, self.source, self._players(players), condition, ending))

    def measure(self) -> None:
        self.measuring.drop()
        if self.sound:
            players, bot, games, more = self.compare_form
            self.measuring.start(
                partial(studies.measure, self.source, self.opened, self._players(players), bot, games, more)
            )

    def new_game(self, **settings: object) -> None:
        old = self.sitting or Sitting(bots=("", *["random"] * 15))
        fresh = Sitting(
            old.players, old.bots, random.getrandbits(32), old.secrets, old.picks_chance, old.set_up
        )
        self.sitting = replace(fresh, **settings)  # type: ignore[arg-type]
        self.play("")

    def tell(self, story: Story, title: str, **settings: object) -> None:
        """Opens a story at its end, where what it shows is to be seen."""
        self.table.drop()
        at = len(story.moves)
        self.new_game(players=story.players, moves=story.moves, at=at, set_up=(), title=title, **settings)

    def play(self, deed: str, text: str = "") -> None:
        def heard(table: Shown) -> None:
            self.sitting = table.sitting
            if table.example:
                self._keep(table.example)

        if self.sound and self.sitting:
            self.table.start(partial(playing.play, self.source, self.sitting, deed, text), heard)

    def _keep(self, example: str) -> None:
        read = read_text(example, "example")
        ((key, node),) = pairs_of(read, "examples")
        name = key.text
        taken = {hint.word for hint in self.book.vocabulary.rules.get("examples", ())} if self.book else set()
        name = next(
            each for each in (name, *(f"{name}{n}" for n in range(2, len(taken) + 3))) if each not in taken
        )
        with self.reporting():
            self.write(lambda text: patches.put(text, ["examples", name], patches.data_of(node)))
            self.said = [f"The example `{name}` is added to the text. It is checked from now on."]

    def set_option(self, name: str, value: Data) -> None:
        is_variant = patches.has(self.draft.text, ["of"])
        keys = ["set", name] if is_variant else ["options", name, "default"]
        self.write(lambda text: patches.put(text, keys, value))

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except RibbitError as error:
            self.said = [*error.diagnostics]
