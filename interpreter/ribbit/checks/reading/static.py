"""What can be told from the rules alone. The resolver has refused unknown names, wrong types and circles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ribbit.automaton.machine import POINT, Rest
from ribbit.checks import explaining
from ribbit.checks.phases import START, ahead_of, listed, within
from ribbit.checks.reading import intent
from ribbit.checks.results import Check, Finding, merged
from ribbit.checks.searching.walks import Walk
from ribbit.engines.interface import Step
from ribbit.engines.walker import Walker
from ribbit.errors import Diagnostic, Place
from ribbit.game.game import Game
from ribbit.phrases import counted
from ribbit.source.nodes import Scalar
from ribbit.source.schema import bare
from ribbit.syntax.fields import entries, field
from ribbit.syntax.rules import FlowRepeat

_NOUNS = {
    "options": "option",
    "seats": "attribute of seats",
    "tracks": "track",
    "routes": "route",
    "pieces": "piece",
    "cards": "kind of card",
    "zones": "zone",
    "dice": "die",
    "counters": "counter",
    "markers": "marker",
    "define": "definition",
    "steps": "list of steps",
}
_SET_UP_STEPS = 2_000


def names_used(game: Game) -> Check:
    parts = set(game.spec.part_files)
    unused = [
        (rule, Diagnostic("unused", message, place, "Use it, or take it out."))
        for rule, place, message in _unused(game, parts)
    ]
    notes = [*unused, *intent.notes(game.ruleset, parts)]
    if findings := tuple(Finding(note, rule, fault=False) for rule, note in notes):
        summary = f"no rule uses {counted(len(unused), 'name')}"
        doubtful = f"{counted(len(notes), 'name')} may not mean what was intended"
        return Check("names-used", "refuted", summary if notes == unused else doubtful, findings)
    return Check("names-used", "proved", "every name is known, of the right type and in use")


def _unused(game: Game, parts: set[str]) -> Iterator[tuple[str, Place, str]]:
    """A part is shared between games, so it may well hold more than this one needs."""
    root, rules, uses = game.spec.root, game.rules, game.ruleset.uses
    used = {path for _, path in uses} | {rule for rule, _ in uses if rule.startswith("zones.")}
    for section, noun in _NOUNS.items():
        for key, node in entries(root, section):
            name = bare(key.text)
            on_the_table = section in ("cards", "pieces", "zones") and field(node, "start")
            a_seats_colour = section == "seats" and name in ("colour", "color")  # the table shows it
            path = f"{'attributes' if section == 'seats' else section}.{name}"
            if not (path in used or on_the_table or a_seats_colour or key.place.file in parts):
                yield f"{section}.{name}", key.place, f"No rule uses the {noun} `{name}`."
    offered = {name.text for phase in rules.phases.values() for name in phase.actions}
    offered |= {name.text for tree in rules.walk() if tree.kind == "ask" for name in tree.parts[1:]}
    for action in rules.actions.values():
        if action.name not in offered:
            yield (
                action.path,
                action.place,
                f"No phase offers the action `{action.name}`, and no step asks for it.",
            )
    in_flow = within(rules, rules.flow)
    for phase in rules.phases.values():
        if phase.name not in in_flow:
            yield phase.path, phase.place, f"The phase `{phase.name}` is not in the flow."


def flow(games: Sequence[Game]) -> Check:
    findings = merged(finding for game in games for finding in _flow_faults(game))
    if findings:
        return Check("flow", "refuted", counted(len(findings), "fault"), findings)
    return Check("flow", "proved", "it has a way to an ending, and no phase is stranded")


def _flow_faults(game: Game) -> Iterator[Finding]:
    rules, reached = game.rules, ahead_of(game, START)
    for name in stranded(game):
        phase = rules.phases[name.text]
        if phase.path not in reached:
            message = f"Play never gets to the phase `{phase.name}`: the `repeat` before it never stops."
            fix = "Give that `repeat` an `until` or `times`. An ending stops the whole game at once."
            found = Diagnostic("unreachable-phase", message, name.place, fix)
            yield Finding(found, phase.path, players=(game.players,))
    if not any(ending.path in reached for ending in rules.endings.values()):
        related = tuple(
            (
                f"`{each.name}` {'never holds when it is judged' if each.when else 'is never finished with'}",
                each.place,
            )
            for each in rules.endings.values()
        )
        fix = "Give an ending a `when` that can hold, or add a step `finish with NAME`."
        place = rules.root.keys["flow"].place
        found = Diagnostic("no-ending", "This flow has no way to any ending.", place, fix, related)
        yield Finding(found, "flow", players=(game.players,))


def stranded(game: Game) -> list[Scalar]:
    """The phases that are listed after a `repeat` that never stops."""
    found: list[Scalar] = []
    pending = [game.rules.flow, *(phase.phases for phase in game.rules.phases.values())]
    while pending:
        steps = pending.pop()
        for index, item in enumerate(steps, 1):
            if isinstance(item, FlowRepeat):
                pending.append(item.flow)
                found += [] if item.until or item.times else listed(steps[index:])
    return found


def set_up(games: Sequence[Game]) -> Check:
    """Deal once, up to the first choice. That shows counts that cannot work, such as too large a deal."""
    findings, has_chance = [], False
    for game in games:
        walker, points = Walker(game.automaton), game.automaton.points
        steps: list[Step] = []
        state = walker.start()
        while state[POINT] < len(points) and points[state[POINT]].rest is Rest.CHANCE:
            has_chance = True
            if len(steps) == _SET_UP_STEPS or (step := next(walker.listing(state).steps(), None)) is None:
                break
            steps.append(step)
            state = walker.follow(state, step)
        if state[POINT] >= len(points):
            findings.append(explaining.breakdown(game, state[POINT] - len(points), Walk.of(steps, state)))
    if found := merged(findings):
        return Check("set-up", "refuted", counted(len(found), "fault"), found, found[0].record)
    if has_chance:
        return Check("set-up", "unknown", "it works for the one fall of chance that was tried")
    return Check("set-up", "proved", "play gets to its first choice")
