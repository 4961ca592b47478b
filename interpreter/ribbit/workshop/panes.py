"""What the page shows of a bench, pane by pane."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ribbit.authoring import patches
from ribbit.authoring.assistance import Hint
from ribbit.authoring.outline import OptionControl, OutlineEntry
from ribbit.authoring.phrasebook import BUILT_IN, EXPRESSIONS, STEPS
from ribbit.display.results.presentation import CHANGE, Section
from ribbit.errors import Diagnostic, plain
from ribbit.phrases import counted, for_players
from ribbit.seats import all_seats, index_of
from ribbit.source.library import Note
from ribbit.web.markup import Child, Node, button, el
from ribbit.workshop.bench import LONG_SEARCH, Bench, Result, Task
from ribbit.workshop.parts import box, menu, problem, submit, tick, worded
from ribbit.workshop.playing import Sitting
from ribbit.workshop.studies import Book, Flaw

TABS = {
    "rules": "Rules",
    "words": "Words",
    "play": "Play",
    "ask": "Can this happen?",
    "compare": "What changed",
}
BOTS = {"random": "random bot", "greedy": "greedy bot", "search": "search bot"}
_MOST = 200  # rules of a section, names of a kind, or lines of a difference
_MOST_PROBLEMS = 20
_HEADLINES = 7  # changes that are put into words


def start(games: dict[str, Note], files: Iterable[Path], name: str, said: Iterable[Diagnostic]) -> Node:
    cards = (
        el(
            "label.ws-choice",
            el("input", type="radio", name="of", value=game, defaultChecked=not index),
            el("span", el("b", title), el("small", text)),
        )
        for index, (game, title, text) in enumerate(
            [
                *((game, f"A house rule for {note.title}", note.text) for game, note in games.items()),
                ("", "A new game", "Begin from a small race that already works."),
            ]
        )
    )
    own = [button(plain(file.name), f"open:{file.name}") for file in files]
    return el(
        "main.ws-start",
        el("h1", "Ribbit workshop"),
        el("p", "Change a rule, and see at once whether the game still works."),
        el("div", el("h2", "Open a file of this folder"), el("div.ws-row", *own)) if own else None,
        el(
            "form",
            el("fieldset", el("legend", "What would you like to make?"), el("div.ws-choices", *cards)),
            *(problem(each, "error") for each in said),
            el("div.ws-row", box("Name", "name", name, required=True), submit("Start")),
            data_send="new",
            data_change="nothing",
        ),
    )


def header(bench: Bench) -> Node:
    draft = bench.draft
    state = "Not saved" if draft.unsaved else "Saved"
    state = "The file is gone, or cannot be read. Your text is safe here" if draft.on_disk is None else state
    state += ": this text was recovered" * (draft.recovered and draft.unsaved)
    return el(
        "header.ws-row",
        el("h1", plain(draft.path.name)),
        el("span.ws-state", state, role="status", aria_label="File"),
        button("Save", "save", "ws-main", disabled=not draft.unsaved, title="Ctrl-S"),
        button("Undo", "undo", title="Ctrl-Z"),
        button("Save a copy", "copy"),
        button("Back to the saved text", "theirs") if draft.unsaved and draft.on_disk is not None else None,
        button("Other files", "leave"),
    )


def notices(bench: Bench) -> Node:
    draft, conflict = bench.draft, None
    if draft.in_conflict and draft.on_disk is not None:
        ours, theirs = (text.splitlines()[: 10 * _MOST] for text in (draft.text, draft.on_disk))
        lines = [*difflib.unified_diff(theirs, ours, "the file", "your text", lineterm="", n=1)][:_MOST]
        conflict = el(
            "div.ws-problem.ws-warning",
            el(
                "p",
                el("b", "The file was changed elsewhere, and you have changes here. "),
                "Which should it hold?",
            ),
            el("pre", plain("\n".join(lines))),
            el(
                "div.ws-row",
                button("Keep both: save mine as a copy", "both", "ws-main"),
                button("Keep mine", f"mine:{hash(draft.on_disk)}"),
                button("Take the file's", "theirs"),
            ),
        )
    said = (
        el("p.ws-said", *worded(each)) if isinstance(each, str) else problem(each, "error")
        for each in filter(None, [draft.backup_warning, *bench.said])
    )
    return el("div", conflict, *said, role="alert")


def verdicts(bench: Bench) -> Node:
    found, searching = bench.verdicts, bench.checking.worker.busy
    faults = sum(flaw.fault for flaw in bench.flaws)
    kinds = [verdict for _, verdict, *_ in found.checks] if found else []
    if bench.errors:
        status, mood = f"{counted(len(bench.errors), 'error')} in the text", "bad"
    elif not found:
        status, mood = "Reading the text\N{HORIZONTAL ELLIPSIS}", "busy"
    elif faults:
        status, mood = f"{counted(faults, 'fault')} found{'; still searching' * searching}", "bad"
    elif searching:
        status, mood = "No errors in the text. Searching for holes\N{HORIZONTAL ELLIPSIS}", "busy"
    else:
        unknown = f", {kinds.count('unknown')} not proved" * ("unknown" in kinds)
        status, mood = f"No fault found: {counted(kinds.count('proved'), 'check')} proved{unknown}", "good"
    rows = (
        el(
            "tr",
            el("th", name),
            el(f"td.ws-{verdict}", verdict),
            el("td.ws-faint", method),
            el("td", *worded(summary)),
        )
        for name, verdict, method, summary in (found.checks if found and not bench.errors else ())
    )
    longer = (
        button(f"Search for {LONG_SEARCH:.0f} seconds", "longer")
        if "unknown" in kinds and not searching
        else None
    )
    retire = retirable(bench)
    flaws = [] if bench.errors else _in_order(bench.flaws)
    aside = [_flaw(bench, index, flaw) for index, flaw in flaws if _is_aside(bench, flaw)]
    return el(
        "section",
        el(
            "div.ws-row",
            el(f"h2.ws-{mood}", status, role="status", aria_label="Verdict"),
            button(f"I meant that: retire all {len(retire)} examples", "retire:")
            if len(retire) > 1
            else None,
            longer,
        ),
        *(
            problem(each, "error", *_mending(bench, each, index))
            for index, each in enumerate(bench.errors[:_MOST_PROBLEMS])
        ),
        *(_flaw(bench, index, flaw) for index, flaw in flaws if not _is_aside(bench, flaw)),
        el(
            "details",
            el("summary", f"{counted(len(aside), 'rule')} of the base game not seen in play"),
            *aside,
        )
        if aside
        else None,
        *(problem(each, "warning") for each in (bench.sound.warnings if bench.sound else ())),
        el("table.ws-checks", el("tbody", *rows)),
        *(el("p.ws-faint", line) for line in (found.searched if found else ())),
        aria_label="Verdicts",
    )


def _in_order(flaws: Iterable[Flaw]) -> list[tuple[int, Flaw]]:
    """Holes first, then examples that fail, then notes."""
    ranked = sorted(
        enumerate(flaws), key=lambda each: (not each[1].fault, each[1].diagnostic.code == "example")
    )
    return ranked[:_MOST_PROBLEMS]


def _is_aside(bench: Bench, flaw: Flaw) -> bool:
    """That the search did not meet a rare rule of the base says little about the designer's own."""
    return flaw.diagnostic.code == "not-seen" and not (flaw.fault or bench.own_place(flaw.diagnostic))


def retirable(bench: Bench) -> list[str]:
    """The base's examples that fail."""
    failing = (flaw for flaw in bench.flaws if flaw.diagnostic.code == "example")
    names = (flaw.rule.removeprefix("examples.") for flaw in failing if not bench.own(flaw.diagnostic.place))
    return list(dict.fromkeys(names)) if bench.book and bench.book.is_base else []


def mend_label(bench: Bench, found: Diagnostic) -> str:
    can = found.place and bench.own(found.place) and patches.mended(bench.draft.text, found, found.place)
    return f"Change to {plain(patches.guess(found))}" if can else ""


def _mending(bench: Bench, found: Diagnostic, index: int) -> Iterator[Node]:
    if label := mend_label(bench, found):
        yield button(label, f"mend:{index}", "ws-main")
    if place := bench.own_place(found):
        yield button(f"Go to line {place.line}", f"line:{place.line}")


def _flaw(bench: Bench, index: int, flaw: Flaw) -> Node:
    labels = ("Watch it happen",) if len(flaw.stories) == 1 else ("Watch the first game", "Watch the second")
    buttons: list[Child] = [
        button(
            f"{label} ({for_players([story.players])}, {counted(len(story.moves), 'move')})",
            f"story:{index}:{which}",
            "ws-main" * flaw.fault,
        )
        for which, (label, story) in enumerate(zip(labels, flaw.stories, strict=False))
    ]
    if (name := flaw.rule.removeprefix("examples.")) in retirable(bench):
        about = (
            next((each.help for each in bench.book.vocabulary.rules["examples"] if each.word == name), "")
            if bench.book
            else ""
        )
        said = f"With your rule, the game's own example `{name}` no longer goes as written."
        return el(
            "div.ws-problem.ws-fault",
            el("p", el("b", "Fault: "), *worded(said)),
            el("p", "It says: ", el("i", plain(about))) if about else None,
            el("div.ws-row", button("I meant that: retire this example", f"retire:{name}"), *buttons),
            el("details", el("summary", "What goes differently"), problem(flaw.diagnostic, "note")),
        )
    buttons += _mending(bench, flaw.diagnostic, -1)
    return problem(flaw.diagnostic, "fault" if flaw.fault else "note", *buttons)


def tabs(current: str) -> Node:
    each = (
        button(title, f"tab:{name}", role="tab", aria_selected=str(name == current).lower())
        for name, title in TABS.items()
    )
    return el("nav.ws-tabs", *each, role="tablist")


def rules(book: Book | None) -> Node:
    if not book:
        return el("p.ws-faint", "The rules appear here once the text can be read.")
    how = "Each button writes the change into your text, where you finish it." * book.is_base
    options = [_option(each) for each in book.options[:_MOST]]
    listed = [section for section in (*book.rules[1:], book.rules[0]) if section.parts or book.is_base]
    sections = (
        el(
            "section",
            el("div.ws-row", el("h3", section.title), *_buttons(book, section)),
            *(_rule(book, rule) for rule in section.parts[:_MOST]),
            id=f"rules-{section.path}",
        )
        for section in listed
    )
    return el(
        "div.ws-rules",
        el("nav.ws-row.ws-head", *(el("a", each.title, href=f"#rules-{each.path}") for each in listed)),
        el("h2", plain(book.title)),
        el("p", plain(book.rules[0].text)),
        el("p.ws-faint", how),
        _versions(book),
        el("section", el("h3", "Options"), *options) if options else None,
        *sections,
    )


def _versions(book: Book) -> Child:
    chosen = next((each for each in book.versions if each.name == book.of), None)
    if not chosen or len(book.versions) < 2:
        return None
    titles = {each.name: each.name.partition("/")[2] or "the usual rules" for each in book.versions}
    return el(
        "form.ws-rule",
        menu("Build on", "of", titles, book.of),
        el("p", plain(chosen.text)) if chosen.kind == "variant" else None,
        data_send="version",
        data_change="version",
    )


def _buttons(book: Book, rule: OutlineEntry) -> Iterator[Node]:
    if book.is_base:
        for index, patch in enumerate(rule.patches):
            yield button(patch.label, f"patch:{index}:{rule.path}", "ws-link", title=rule.path)
    elif rule.line:
        yield button("Go to", f"rule:{rule.path}", "ws-link")


def _rule(book: Book, rule: OutlineEntry, inner: bool = False) -> Node:
    changed = any(f"{path}.".startswith(f"{rule.path}.") for path in book.changed)
    return el(
        f"div.{'ws-part' if inner else 'ws-rule'}",
        el(
            "div.ws-row",
            el("b" if inner else "h4", plain(rule.title)),
            el("span.ws-tag", "changed") if changed else None,
            *_buttons(book, rule),
        ),
        el("p", plain(rule.text)) if rule.text else None,
        el("p.ws-faint", f"Ruling: {plain(rule.ruling)}") if rule.ruling else None,
        el("pre", plain(rule.source[: 20 * _MOST])) if rule.source else None,
        *(_rule(book, part, inner=True) for part in rule.parts[:_MOST]),
        role="group",
        aria_label=rule.path,
    )


def _option(option: OptionControl) -> Node:
    value, name = option.value, option.name
    if not isinstance(value, str):
        control = box(name, "list", patches.written(value, flow=True)[1:-1], size=48)
    elif value in ("true", "false"):
        control = tick(name, "flag", value == "true")
    elif option.choices:
        control = menu(name, "value", option.choices, value)
    elif re.fullmatch(r"-?\d+", value):
        span = re.fullmatch(r"(-?\d+) *\.\. *(-?\d+)", option.range)
        control = box(name, "value", value, type="number", min=span and span[1], max=span and span[2])
    else:
        control = box(name, "value", value)
    typed = not isinstance(value, str) or not (option.choices or re.fullmatch(r"-?\d+|true|false", value))
    return el(
        "form.ws-rule",
        el("div.ws-row", control, submit("Set", "") if typed else None, el("span.ws-faint", option.range)),
        el("p", plain(option.text)),
        data_send=f"option:{name}",
        data_change=f"option:{name}",
        key=f"{name} {value}",
    )


def words(book: Book | None) -> Node:
    def table(title: str, rows: Iterable[tuple[str, str]]) -> Node:
        lines = (
            el("tr", el("th", el("code", plain(word))), el("td", *worded(about))) for word, about in rows
        )
        return el("section", el("h3", title), el("table.ws-words", el("tbody", *lines)))

    def described(hints: Iterable[Hint], before: str = "") -> list[tuple[str, str]]:
        kinds = {"attribute": ""}
        return [
            (before + each.word, f"{kinds.get(each.kind, f'({each.kind})')} {each.help}") for each in hints
        ][:_MOST]

    own: list[Node] = []
    if book:
        names, having = book.vocabulary.names, book.vocabulary.attributes
        own.append(
            table(
                f"Names in {plain(book.title)}",
                described(n for n in names if n.kind not in ("word", "card", "space")),
            )
        )
        own.append(table("What a player has", described(having["player"], "my.")))
        own += (
            table(f"What a {of} has", described(having[of], f"{of.upper()}."))
            for of in ("piece", "space", "card")
        )
    return el(
        "div",
        el(
            "p",
            "Capitals stand for what you write. In the editor, Ctrl-Space offers what fits, "
            "and pointing at a word explains it.",
        ),
        table("Steps: what happens, one to a line", STEPS.items()),
        table("Conditions and values", EXPRESSIONS.items()),
        *own,
        table("Names in every game", BUILT_IN.items()),
    )


def _waiting(bench: Bench, study: Task[Result], doing: str) -> Iterator[Node]:
    if not bench.sound:
        yield el(
            "p.ws-faint",
            "Mend the errors in the text first."
            if bench.errors
            else "Reading the text\N{HORIZONTAL ELLIPSIS}",
        )
    elif study.worker.busy and not study.result:
        yield el("p.ws-busy", f"{doing}\N{HORIZONTAL ELLIPSIS}", role="status")
    yield from (problem(each, "error") for each in study.problems[:_MOST_PROBLEMS])


def _players(bench: Bench, chosen: int | None) -> Node:
    counts = bench.settings.player_counts if bench.settings else range(1, 2)
    return menu("Players", "players", counts, chosen if chosen in counts else counts[0])


def ask(bench: Bench) -> Node:
    (players, condition, ending), answer = bench.question, bench.asking.result
    endings = {
        "": "any, or none",
        **{name: name for name in (bench.settings.endings if bench.settings else ())},
    }
    said = {"reachable": "Yes.", "unreachable": "No.", "unknown": "Not known."}
    return el(
        "div",
        el(
            "p",
            "Write a condition, or choose an ending. Ribbit looks for a game that gets there.",
        ),
        el(
            "form.ws-row",
            box("Condition", "condition", condition, size=44, placeholder="count(players) == 1"),
            menu("Ending", "ending", endings, ending),
            _players(bench, players),
            submit("Ask"),
            data_send="ask",
            data_change="nothing",
        ),
        *_waiting(bench, bench.asking, "Searching"),
        el("p", el("b", f"{said[answer.verdict]} "), *worded(answer.summary), role="status")
        if answer
        else None,
        button("Watch it happen", "answer", "ws-main") if answer and answer.story else None,
    )


def compare(bench: Bench) -> Node:
    (players, bot, games, measure), found = bench.compare_form, bench.measuring.result
    against = (
        plain(f"{bench.book.title} ({bench.book.of})" if "/" in bench.book.of else bench.book.title)
        if bench.book and bench.book.is_base
        else "the text as it was when you opened it"
    )
    results: list[Child] = []
    if found:
        marked = [line for table, _ in found.tables for line in _differences(table)][:_HEADLINES]
        results = [
            el("h2", plain(found.title)),
            el("p.ws-busy", "A first estimate. A closer one is on its way.")
            if bench.measuring.worker.busy
            else None,
            _aimless() if found.aimless else None,
            el("ul", *marked)
            if marked
            else el("p", "No figure changed by more than chance alone could give."),
            *(el("p.ws-faint", plain(line)) for line in found.method),
            *(problem(each, "fault") for each in found.faults[:_MOST_PROBLEMS]),
            *(_figures(table, plot) for table, plot in found.tables),
        ]
    return el(
        "div",
        el("p", f"Your rules beside {against}, with the same bot in every seat."),
        el(
            "form.ws-row",
            _players(bench, players),
            menu("Played by", "bot", BOTS, bot),
            box("Games", "games", str(games or ""), size=7, placeholder="usual", inputmode="numeric"),
            box("Also measure", "measure", measure, size=24, placeholder="largest: count(players)"),
            submit("Compare"),
            data_send="compare",
            data_change="compare",
        ),
        *_waiting(bench, bench.measuring, "Playing both"),
        el("div", *results, role="region", aria_label="Comparison") if results else None,
    )


def _aimless() -> Node:
    said = "Random bots wander for so long in this game that these figures say little about people's play."
    again = button("Compare with the greedy bot", "compare-with:greedy", "ws-main")
    return el("div.ws-problem.ws-warning", el("p", said), el("div.ws-row", again))


def _differences(table: Section) -> Iterator[Node]:
    for name, cells in table.rows:
        if table.headers[2:] == (CHANGE,) and cells[2].weight == "strong":
            yield el(
                "li", el("b", plain(f"{table.title}, {name}: ")), f"from {cells[0].text} to {cells[1].text}"
            )


def _figures(table: Section, plot: str) -> Node:
    rows = (
        el("tr", el("th", plain(name)), *(el(f"td.ws-{cell.weight}", cell.text) for cell in cells))
        for name, cells in table.rows[:_MOST]
    )
    head = el("tr", el("th"), *(el("td", el("b", plain(each))) for each in table.headers))
    return el(
        "section",
        el("h3", table.title),
        el("table.ws-figures", el("tbody", head, *rows)),
        el("img", src=plot, alt=f"Plot: {table.title}") if plot else None,
        el("p.ws-faint", table.note),
    )


def seating(bench: Bench) -> Node:
    sitting = bench.sitting or Sitting()
    counts, given = bench.settings.player_counts if bench.settings else range(1, 2), dict(sitting.set_up)
    seats = all_seats(sitting.players if sitting.players and sitting.players in counts else counts[0])
    who = (
        menu(f"Seat {seat}", f"seat{seat}", {"": "me", **BOTS}, "".join(sitting.bots[index_of(seat) : seat]))
        for seat in seats
    )
    phases = {"": "the start", **{name: name for name in (bench.settings.phases if bench.settings else ())}}
    steps = el("textarea", name="given", rows=3, defaultValue=given.get("given", ""), spellcheck="false")
    seats_form = el(
        "form.ws-row",
        _players(bench, sitting.players),
        *who,
        tick("Show secrets", "secrets", sitting.secrets),
        tick("I choose for chance", "chance", sitting.picks_chance),
        data_send="seats",
        data_change="seats",
    )
    turns = {"": "the first", **{str(seat): f"seat {seat}" for seat in seats}}
    position_form = el(
        "form",
        el("label.ws-wide", "Steps that set it up, one to a line", steps),
        el(
            "div.ws-row",
            menu("Begin at", "at", phases, given.get("at", "")),
            menu("On the turn of", "player", turns, given.get("player", "")),
            submit("Set up"),
        ),
        data_send="set-up",
        data_change="nothing",
    )
    return el(
        "div",
        el(
            "div.ws-row",
            button("New game", "new-game"),
            el("details", el("summary", "Players, bots and secrets"), seats_form),
            el("details", el("summary", "Set up a position" + " (in use)" * bool(given)), position_form),
        ),
        *_waiting(bench, bench.table, "Setting the table"),
    )
