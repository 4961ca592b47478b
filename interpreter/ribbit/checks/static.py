"""What can be told from the rules alone. The compiler has refused unknown names, wrong types and circles."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ribbit.automaton.machine import POINT, Rest
from ribbit.checks import stories
from ribbit.checks.phases import START, ahead_of, listed, within
from ribbit.checks.results import Check, Finding, merged
from ribbit.checks.ways import Way
from ribbit.engines.interface import Step
from ribbit.engines.walker import Walker
from ribbit.errors import Diagnostic, Place
from ribbit.game.game import Game
from ribbit.phrases import counted
from ribbit.source.nodes import Mapping, Node, Scalar
from ribbit.source.reader import read_file
from ribbit.syntax.fields import entries, field, items
from ribbit.syntax.rules import Repeat

_NOUNS = {
    "options": "option",
    "seats": "attribute of seats",
    "tracks": "track",
    "pieces": "piece",
    "cards": "kind of card",
    "zones": "zone",
    "dice": "die",
    "counters": "counter",
    "markers": "marker",
    "define": "definition",
    "steps": "list of steps",
}
_NO_RULES = ("text", "ruling", "credits", "examples", "display", "game")
_WORD = re.compile(r"\w+(?:-[^\W\d]\w*)*")
_SET_UP_STEPS = 2_000


def names_used(game: Game) -> Check:
    findings = tuple(
        Finding(Diagnostic("unused", message, place, "Use it, or take it out."), rule, fault=False)
        for rule, place, message in _unused(game)
    )
    if findings:
        return Check("names-used", "refuted", f"no rule uses {counted(len(findings), 'name')}", findings)
    return Check("names-used", "proved", "every name is known, of the right type and in use")


def _unused(game: Game) -> Iterator[tuple[str, Place, str]]:
    """A part is shared between games, so it may well hold more than this one needs."""
    root, rules = game.spec.root, game.rules
    parts = {file.place.file for file in map(read_file, game.spec.files[1:]) if field(file, "part")}
    spoken = {word for key, node in root.entries.items() if key not in _NO_RULES for word in _words(node)}
    for section, noun in _NOUNS.items():
        for key, node in entries(root, section):
            name = key.text.partition("(")[0].strip()
            spellings = {name, f"{name}s", f"{name}es", f"{name[:-1]}ies"} if section == "pieces" else {name}
            if section == "cards":
                spellings |= {card.name for card in game.things.cards if card.kind == name}
            on_the_table = section in ("cards", "pieces", "zones") and field(node, "start")
            if not (spellings & spoken or on_the_table or key.place.file in parts):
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


def _words(node: Node) -> Iterator[str]:
    if isinstance(node, Scalar):
        yield from _WORD.findall(node.text)
    elif isinstance(node, Mapping):
        for key, value in node.entries.items():
            yield from () if key in ("text", "ruling") else _words(value)
    else:
        for item in items(node):
            yield from _words(item)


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
            if isinstance(item, Repeat):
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
            findings.append(stories.breakdown(game, state[POINT] - len(points), Way.of(steps, state)))
    if found := merged(findings):
        return Check("set-up", "refuted", counted(len(found), "fault"), found, found[0].record)
    if has_chance:
        return Check("set-up", "unknown", "it works for the one fall of chance that was tried")
    return Check("set-up", "proved", "play gets to its first choice")
