"""What the workers find out about a text, as plain data. The rules logic is all elsewhere."""

from __future__ import annotations

import base64
import contextlib
import re
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from ribbit.authoring.assistance import Vocabulary, vocabulary_of
from ribbit.authoring.outline import OptionControl, OutlineEntry, options_of, outline
from ribbit.checks.budget import Means
from ribbit.checks.check import check, check_fully, for_each_count
from ribbit.checks.reach import reach
from ribbit.checks.results import Check, Finding, Report
from ribbit.comparison import Comparison, compare
from ribbit.comparison.run import FEWEST_GAMES
from ribbit.display.results import present
from ribbit.display.results.presentation import Section
from ribbit.errors import Diagnostic, RibbitError, SpecError
from ribbit.game.game import Game, resolved
from ribbit.game.record import Record
from ribbit.phrases import for_players
from ribbit.resolver.rules import resolve
from ribbit.scene.staging import layout_faults
from ribbit.source.library import Note, bundled_games, bundled_variants, find_game
from ribbit.source.nodes import Mapping, text_of
from ribbit.source.reader import read_text
from ribbit.source.spec import Spec, read_spec
from ribbit.syntax.reading import read_in_part
from ribbit.workshop.workers import Give

_FEW_GAMES = 500
_AIMLESS = 1000  # moves in a mean game
_SOLVED = 600_000  # states; a larger game is sampled, so that a comparison comes soon


@dataclass(frozen=True)
class SpecText:
    path: Path
    text: str
    saves: int = 0  # how often the other files of the spec have changed


@lru_cache(maxsize=2)
def _spec(source: SpecText) -> Spec:
    return read_spec(source.path, unsaved={source.path: source.text})


@lru_cache(maxsize=2)
def game_of(source: SpecText, players: int | None = None) -> Game:
    spec = _spec(source)
    return Game(spec, resolved(spec, players, {}))


@dataclass(frozen=True)
class Book:
    """The rules to show beside the text: those of a variant's base, or else the game's own."""

    title: str
    is_base: bool
    rules: tuple[OutlineEntry, ...]
    options: tuple[OptionControl, ...]  # with the values that the text gives them
    vocabulary: Vocabulary
    files: tuple[Path, ...]
    changed: frozenset[str] = frozenset()  # the paths that the text changes
    of: str = ""  # the base, as the text names it
    versions: tuple[Note, ...] = ()  # the bundled game of that name and its variants, named as `of` would


@dataclass(frozen=True)
class Sound:
    """The text has no errors."""

    player_counts: range
    endings: tuple[str, ...]
    phases: tuple[str, ...]
    warnings: tuple[Diagnostic, ...]


@dataclass(frozen=True)
class Story:
    players: int
    moves: tuple[str, ...]

    @staticmethod
    def of(record: Record, last: str | None = None) -> Story:
        return Story(record.game.players, (*record.moves, *filter(None, [last])))


@dataclass(frozen=True)
class Flaw:
    diagnostic: Diagnostic
    rule: str
    fault: bool  # or only a note
    players: tuple[int, ...]
    stories: tuple[Story, ...]  # two, if they differ only in a secret


@dataclass(frozen=True)
class Verdicts:
    checks: tuple[tuple[str, str, str, str], ...]  # each one's name, verdict, method and summary
    flaws: tuple[Flaw, ...]
    searched: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answer:
    verdict: str
    summary: str
    story: Story | None


@dataclass(frozen=True)
class Changes:
    title: str
    method: tuple[str, ...]
    tables: tuple[tuple[Section, str], ...]  # each with its plot as an address, if it has one
    faults: tuple[Diagnostic, ...]
    aimless: bool  # the games were played at random, and are far longer than people's


def read(source: SpecText, give: Give[Book | Sound | Verdicts]) -> None:
    """Raises the text's errors, after giving what can be had in spite of them."""
    base = _base(source)
    try:
        spec = _spec(source)
    except RibbitError:
        if base:
            give(_book(base, base.root, source))
        raise
    give(_book(spec, base.root if base else None, source))
    game = game_of(source)
    give(
        Sound(
            game.player_counts,
            tuple(game.rules.endings),
            tuple(game.rules.phases),
            tuple(layout_faults(game)),
        )
    )
    give(_verdicts(check(game, static=True)))


def _base_name(source: SpecText) -> str:
    """Only one line is read, since the others may be half written."""
    with contextlib.suppress(RibbitError):
        line = re.search(r"^of *:.*", source.text, re.MULTILINE)
        if line and isinstance(entry := read_text(line[0], ""), Mapping):
            return text_of(entry, "of")
    return ""


def _base(source: SpecText) -> Spec | None:
    with contextlib.suppress(RibbitError):
        if name := _base_name(source):
            return _read_base(find_game(name, source.path.parent), source.saves)
    return None


@lru_cache(maxsize=1)
def _versions(game: str) -> tuple[Note, ...]:
    if not (usual := bundled_games().get(game)):
        return ()
    variants = (each for each in bundled_variants(game).values() if each.changes_rules)
    return usual, *(replace(each, name=f"{game}/{each.name}") for each in variants)


@lru_cache(maxsize=1)
def _read_base(path: Path, saves: int) -> Spec:
    return read_spec(path)


def _book(spec: Spec, base: Mapping | None, source: SpecText) -> Book:
    root = base or spec.root
    changed = frozenset(change.target for change in spec.changes if change.variant.path == source.path)
    vocabulary = vocabulary_of(resolve(read_in_part(spec.root)), base)
    title, of = text_of(root, "game"), _base_name(source) if base else ""
    versions = _versions(spec.game) if of.partition("/")[0] == spec.game else ()
    options = options_of(spec.root)
    return Book(title, bool(base), outline(root), options, vocabulary, spec.files, changed, of, versions)


def search(source: SpecText, seconds: float, give: Give[Verdicts]) -> None:
    games, so_far = for_each_count(game_of(source)), dict[str, Check]()

    def reached(found: Check) -> None:
        so_far[found.name] = found
        verdicts = _verdicts(Report(tuple(so_far.values()), ()))
        # A hole that is then found with more players comes again, while other checks hold the first telling.
        ranked = sorted(verdicts.flaws, key=lambda flaw: len(flaw.players))
        fullest = {_hole(flaw): flaw for flaw in ranked}
        once = (fullest[hole] for hole in dict.fromkeys(map(_hole, verdicts.flaws)))
        give(replace(verdicts, flaws=tuple(once)))

    give(_verdicts(check_fully(games, None, Means(seconds, patient=True, reached=reached))))


def _hole(flaw: Flaw) -> tuple[str, str, str]:
    return flaw.diagnostic.code, flaw.rule, str(flaw.diagnostic.place)


def _verdicts(report: Report) -> Verdicts:
    checks = tuple(
        (
            each.name,
            "note" if each.verdict == "refuted" and each.ok else each.verdict,
            each.method,
            each.summary,
        )
        for each in report.checks
    )
    searched = tuple(f"{for_players([effort.players])}: searched {effort}" for effort in report.efforts)
    return Verdicts(checks, tuple(map(_flaw, report.findings)), searched)


def _flaw(finding: Finding) -> Flaw:
    stories = [Story.of(finding.record, finding.breaks_on)] if finding.record else []
    stories += [Story.of(finding.twin)] if finding.twin else []
    fix = finding.diagnostic.fix.replace("`ribbit reach`", "the tab “Can this happen?”")
    return Flaw(
        replace(finding.diagnostic, fix=fix), finding.rule, finding.fault, finding.players, tuple(stories)
    )


def ask(source: SpecText, players: int | None, condition: str, ending: str, give: Give[Answer]) -> None:
    found = reach(game_of(source, players), condition or None, ending=ending or None)
    give(Answer(found.verdict, found.summary, Story.of(found.record) if found.record else None))


def measure(
    source: SpecText,
    opened: str,
    players: int | None,
    bot: str,
    games: int | None,
    more: str,
    give: Give[Changes],
) -> None:
    """A variant is set beside its base, and a game beside the text that was `opened`."""
    game = game_of(source, players)
    try:
        spec = _base(source) or _spec(replace(source, text=opened))
        before = Game(spec, resolved(spec, None, {}))
    except RibbitError as error:
        raise SpecError(
            Diagnostic("bad-argument", "The rules to compare with have errors."), *error.diagnostics
        ) from None
    before = before.with_settings(game.players) if game.players in before.player_counts else before
    run = partial(compare, before, game, bots=bot, seed=1, measures=[more] if more else [])
    if not games:  # a rough answer first, since the usual number can take minutes
        few = _FEW_GAMES if bot == "random" else FEWEST_GAMES
        give(_changes(run(games=few, max_states=0)))
    give(_changes(run(games=games, max_states=_SOLVED)))


def _changes(found: Comparison) -> Changes:
    from ribbit.reports.plots import as_svg

    labels = zip(found.columns, ("before", "yours"), strict=True)
    presentation = present(
        replace(found, columns=tuple(replace(column, label=label) for column, label in labels))
    )
    tables = tuple(
        (
            replace(table, plot=None),
            f"data:image/svg+xml;base64,{base64.b64encode(as_svg(table.plot)).decode()}"
            if table.plot
            else "",
        )
        for table in presentation.tables
        if table.rows and not table.brief
    )
    notes = (note.replace("--games", "games") for note in presentation.notes)
    lengths = (row.figures for row in found.rows if (row.group, row.name) == ("play", "mean_length"))
    aimless = set(found.columns[0].bots) == {"random"} and any(
        each and each.value > _AIMLESS for each in next(lengths, ())
    )
    method = (*presentation.method, *notes)
    return Changes(presentation.title, method, tables, tuple(presentation.faults), aimless)
