"""What the panes say of a bench, without a browser or its workers."""

import json
from functools import partial
from types import SimpleNamespace

import pytest

from ribbit.checks.results import Check, Finding, Report
from ribbit.errors import Diagnostic, Place
from ribbit.workshop import panes, studies
from ribbit.workshop.bench import Bench
from ribbit.workshop.parts import excerpt
from ribbit.workshop.studies import Flaw, SpecText, Verdicts

RULE = "ribbit: 1\nvariant: mine\nof: %s\n"
WALK = """\
ribbit: 1
game: Walk
players: 1
counters: {steps: {range: 0..%d}}
actions: {walk: {do: add 1 to steps}}
phases: {turn: {by: players, actions: [walk]}}
flow: [{repeat: [turn]}]
endings: {there: {when: steps == %d, winner: players}}
"""


def book_of(path):
    found = []
    studies.read(SpecText(path.resolve(), path.read_text()), found.append)
    return found[0]


def in_sight(node):
    """Its words, without what is folded."""
    if isinstance(node, str):
        return node
    return "".join(map(in_sight, node[2:3] if node[0] == "details" else node[2:]))


def verdicts_on(book, *flaws):
    bench = SimpleNamespace(book=book, flaws=flaws, verdicts=Verdicts((), flaws), errors=(), sound=None)
    bench.checking = SimpleNamespace(worker=SimpleNamespace(busy=False))
    bench.own = lambda place: bool(place) and place.file == "mine.yaml"
    bench.own_place = partial(Bench.own_place, bench)
    bench.draft = SimpleNamespace(text="")
    return panes.verdicts(bench)


def test_a_house_rule_can_build_on_a_bundled_variant(write):
    page = json.dumps(panes.rules(book_of(write(RULE % "shut-the-box", "mine.yaml"))))
    assert '"value": "shut-the-box", "defaultSelected": true' in page and "shut-the-box/one-die" in page
    page = json.dumps(panes.rules(book_of(write(RULE % "shut-the-box/one-die", "mine.yaml"))))
    assert '"value": "shut-the-box/one-die", "defaultSelected": true' in page
    write(WALK % (3, 3), "walk.yaml")
    for base in ("pig", "walk.yaml", write(WALK % (3, 3), "far.yaml").resolve().as_posix()):
        assert "Build on" not in in_sight(panes.rules(book_of(write(RULE % base, "mine.yaml"))))


def test_only_unseen_rules_of_the_base_are_folded_away():
    def note(code, message, file, *related):
        return Flaw(Diagnostic(code, message, Place(file, 1, 1), "", related), "rule", False, (2,), ())

    page = verdicts_on(
        None,
        note("not-seen", "rare", "game.yaml"),
        note("not-seen", "my own", "mine.yaml"),
        note("not-seen", "held back", "game.yaml", ("it refuses", Place("mine.yaml", 2, 1))),
        note("dead-rule", "never", "game.yaml"),
    )
    assert all(each in in_sight(page) for each in ("my own", "held back", "never", "1 rule of the base"))
    assert "rare" not in in_sight(page) and "rare" in json.dumps(page)


def test_a_failing_example_of_the_base_is_told_in_its_own_words_first(write):
    failure = Diagnostic("example", "Chance must fall now.", Place("game.yaml", 1, 1))
    book = book_of(write(RULE % "king-frog", "mine.yaml"))
    page = verdicts_on(book, Flaw(failure, "examples.wild-and-ripple", True, (2,), ()))
    assert "wild-and-ripple no longer goes as written.It says: " in in_sight(page)
    assert "I meant that" in in_sight(page)
    assert "Chance must fall" not in in_sight(page) and "Chance must fall" in json.dumps(page)


def test_a_note_on_a_line_shows_no_backticks():
    assert (
        in_sight(excerpt(Place("mine.yaml", 1, 2), "`once` refuses it")) == "mine.yaml:1:2: once refuses it"
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("moves", "bot", "aimless"), [(1200, "random", True), (1200, "greedy", False), (9, "random", False)]
)
def test_very_long_random_games_are_called_aimless(write, moves, bot, aimless):
    pytest.importorskip("matplotlib")
    text, found = WALK % (moves, moves), []
    studies.measure(SpecText(write(text).resolve(), text), text, None, bot, 20, "", found.append)
    assert found[-1].aimless == aimless


def test_during_a_search_a_hole_that_is_found_again_with_more_players_is_listed_once(write, monkeypatch):
    def refuted(name, line, players):
        hole = Diagnostic("full", "No room.", Place("game.yaml", line, 1))
        return Check(name, "refuted", "", (Finding(hole, "actions.walk", players=players),), method="game")

    def check_fully(games, start, means):
        for each in [("can-finish", 1, (2,)), ("always-ends", 5, (2,)), ("no-breakdown", 1, (2, 3))]:
            means.reached(refuted(*each))
        return Report((), ())

    monkeypatch.setattr(studies, "check_fully", check_fully)
    text, found = WALK % (3, 3), []
    studies.search(SpecText(write(text).resolve(), text), 1, found.append)
    assert [(flaw.diagnostic.place.line, flaw.players) for flaw in found[2].flaws] == [(1, (2, 3)), (5, (2,))]
