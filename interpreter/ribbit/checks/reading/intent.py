"""Rules that are sound, but can hardly mean what their designer intended."""

from __future__ import annotations

import difflib
import itertools
from collections.abc import Iterator

from ribbit.errors import Diagnostic
from ribbit.reference.expressions import Context, Fault, evaluate
from ribbit.syntax.fields import entries, field, text
from ribbit.typed import expressions as e
from ribbit.typed import steps as s
from ribbit.typed.components import Attribute, One
from ribbit.typed.rules import Ending, Ruleset

RuleNote = tuple[str, Diagnostic]  # with its rule's path

_FIXED = (
    *(e.Constant, e.Read, e.AttributeOf, e.Something, e.Lookup, e.Gather, e.Names, e.Range, e.Arithmetic),
    *(e.Compare, e.Equal, e.Not, e.And, e.Or, e.Contains, e.IsEmpty, e.Count, e.Use, e.Definition),
)


def notes(ruleset: Ruleset, shared_files: set[str]) -> Iterator[RuleNote]:
    """A part in `shared_files` serves many games, so it may well hold more than this one reads."""
    nodes = list(ruleset.walk())
    yield from ruleset.notes
    yield from _never_set(ruleset, nodes)
    yield from _attributes(ruleset, shared_files)
    yield from _idle_filters(ruleset, nodes)


def _never_set(ruleset: Ruleset, nodes: list[e.Node]) -> Iterator[RuleNote]:
    def name_of(node: e.Node) -> str:
        if isinstance(node, e.ValueOf):
            return "" if node.variable.implied else node.variable.name
        return node.die.name if isinstance(node, e.Rolled | s.Roll) else ""

    given = {
        name_of(node.target if isinstance(node, s.Set) else node)
        for node in nodes
        if isinstance(node, s.Set | s.Roll)
    }
    read = {name_of(node): node for node in reversed(nodes) if isinstance(node, e.ValueOf | e.Rolled)}
    for name, node in read.items():
        if not name or name in given:
            continue
        declared = ruleset.names[name]
        if isinstance(node, e.Rolled):
            message, fix = f"The die `{name}` is read, but no step rolls it.", f"Add the step `roll {name}`."
        else:
            message = f"`{name}` is read, but no step changes it, so it stays as it starts."
            fix = "Add the step that sets it. For a value that never changes, use `options` or `seats`."
        related = (("it is read here", node.at.start),)
        yield f"{declared.section}.{name}", Diagnostic("never-set", message, declared.place, fix, related)


def _attributes(ruleset: Ruleset, shared_files: set[str]) -> Iterator[RuleNote]:
    root, used = ruleset.written.root, {path for _, path in ruleset.uses}
    # Without being read, an attribute may name its cards, give their copies, or be drawn.
    serving = {key.text for _, kind in entries(root, "cards") for key, _ in entries(kind, "with")}
    serving |= {key.text for key, _ in entries(root, "display")}
    copies = " ".join(text(kind, "copies") for _, kind in entries(root, "cards"))
    laid = " ".join(text(track, "spaces") for _, track in entries(root, "tracks") if field(track, "cards"))
    own = [
        each
        for each in ruleset.components.attributes.values()
        if each.of != "player" and each.place is not root.place and each.name.casefold() != "copies"
    ]
    misspelt: dict[Attribute, Attribute] = {}
    for one, other in itertools.combinations(own[:200], 2):
        if _one_word(one, other):
            odd, usual = sorted(
                (one, other), key=lambda each: (f"attributes.{each.name}" in used, len(_holders(each)))
            )
            misspelt[odd] = usual
    for each in own:
        path, read = f"attributes.{each.name}", f"attributes.{each.name}" in used
        drawn = any(str(value) in serving for value in each.values)
        if each.place.file in shared_files:
            continue
        if (usual_one := misspelt.get(each)) and (
            not read or usual_one.name.casefold() == each.name.casefold()
        ):
            message = (
                f"Some {each.of}s have `{each.name}` where others have `{usual_one.name}`, and so lack that."
            )
            yield path, Diagnostic("near-name", message, each.place, f"Did you mean '{usual_one.name}'?")
        elif not (read or drawn or each.name in serving or each.name in f"{copies} {laid}".split()):
            message = f"No rule reads the {each.of}s' `{each.name}`."
            fix = "Use it, or take it out. If it is only to be shown, list it under `display`."
            yield path, Diagnostic("unused", message, each.place, fix)


def _holders(attribute: Attribute) -> set[int]:
    return {order for order, value in enumerate(attribute.values) if value not in (None, 0, ())}


def _one_word(one: Attribute, other: Attribute) -> bool:
    names = one.name.casefold(), other.name.casefold()
    close = difflib.SequenceMatcher(None, *names).ratio() >= 0.75 and not _holders(one) & _holders(other)
    return one.of == other.of and (names[0] == names[1] or close)


def _idle_filters(ruleset: Ruleset, nodes: list[e.Node]) -> Iterator[RuleNote]:
    """A `where` is noted only if it is idle wherever its sentence is used."""
    changed = {
        node.target.attribute
        for node in nodes
        if isinstance(node, s.Set) and isinstance(node.target, e.AttributeOf)
    }
    found: dict[object, list[tuple[e.Filter, str]]] = {}
    for node in nodes:
        # Other filters stand for `all`, or for a shorter sentence.
        if isinstance(node, e.Filter) and not (name := node.local.name).endswith("_"):
            written = node.at.quote.lstrip("(").startswith(f"{name} in ")
            if written:
                found.setdefault(node.test.at.start, []).append((node, _why_idle(ruleset, node, changed)))
    for uses in found.values():
        if all(why for _, why in uses):
            node, why = uses[0]
            message = f"`where {node.test.at.quote}` never sorts anything out: it {why}."
            fix = "Check its names and numbers, or take it out."
            yield "", Diagnostic("idle-where", message, node.test.at.start, fix)


def _why_idle(ruleset: Ruleset, node: e.Filter, changed: set[Attribute]) -> str:
    parts, kind = list(node.test.walk()), node.local.type.kind
    named = {part.local for part in parts if isinstance(part, e.Read)}
    if node.local not in named:
        return f"does not mention `{node.local.name}`, so it keeps all or none"
    if any(isinstance(part, e.Constant) and part.at.quote in ruleset.options for part in parts):
        return ""  # it may be there for another setting
    if isinstance(node.test, e.Compare) and _holds_in_range(ruleset, node.test):
        return "holds for every number in that counter's range"
    named -= {each for part in parts if isinstance(part, e.Definition) for each in part.parameters}
    settable = any(isinstance(part, e.AttributeOf) and part.attribute in changed for part in parts)
    if named != {node.local} or settable or not all(isinstance(part, _FIXED) for part in parts):
        return ""
    members: list[One] = [*ruleset.components.things.get(kind, ())]
    if isinstance(node.things, e.Constant) and isinstance(node.things.value, tuple):
        members = [*node.things.value]
    answers = _answers(ruleset, node.test, node.local, members if kind != "player" else [])
    return f"holds for every {kind}" if answers == {True} else ""


def _holds_in_range(ruleset: Ruleset, test: e.Compare) -> bool:
    if not (
        isinstance(test.left, e.ValueOf) and isinstance(test.right, e.Constant) and test.left.variable.bounds
    ):
        return False
    local, bounds = e.Local("", e.NUMBER, test.at), test.left.variable.bounds
    alone = e.Compare(e.FLAG, test.at, test.operator, e.Read(e.NUMBER, test.at, local), test.right)
    return _answers(ruleset, alone, local, [bounds[0], bounds[-1]]) == {True}


def _answers(ruleset: Ruleset, test: e.Expression, local: e.Local, members: list[One]) -> set[bool]:
    context = Context(ruleset.components, ruleset.components.start, {})
    try:
        return {evaluate(test, context.naming(local, member)) for member in members}
    except Fault:
        return set()


def ties(ruleset: Ruleset) -> Iterator[tuple[Ending, e.Expression, Diagnostic]]:
    """For each ending that might hide a tie: a test of a game that ended so, and a note for if it holds."""
    for ending in ruleset.endings.values():
        if not ending.winners or len(ruleset.components.seats) == 1:
            continue
        winner, at = _within(ending.winners), ending.winners.at
        tied: e.Expression = e.Winners(ending.winners.type, at)
        if isinstance(winner, e.End) and not any(isinstance(part, e.Me) for part in winner.walk()):
            if ruleset.written.endings[ending.name].ruling:
                continue
            tied, word = winner.things, "last" if winner.last else "first"
            message = (
                f"Players can tie for `{ending.name}`, and `{word}` then gives the win to the {word} seat."
            )
            fix = (
                "Break the tie, or leave the word out to share the win. If it is meant, say so in a `ruling`."
            )
            note = Diagnostic("dropped-tie", message, winner.at.start, fix)
        elif winner.type.shape in (e.ONE, e.MAYBE) or _may_be_shared(ruleset, ending, winner):
            continue
        else:
            message = f"Several players can win together by `{ending.name}`."
            fix = "If they may, give the ending `shared_win: true`. If not, break the tie."
            note = Diagnostic("shared-win", message, at.start, fix)
        several = e.Compare(e.FLAG, at, ">", e.Count(e.NUMBER, at, tied), e.Constant(e.NUMBER, at, 1))
        yield ending, several, note


def _within(value: e.Expression) -> e.Expression:
    if isinstance(value, e.Gather) and len(value.items) == 1:
        return _within(value.items[0])
    return _within(value.definition.body) if isinstance(value, e.Use) and not value.arguments else value


def _may_be_shared(ruleset: Ruleset, ending: Ending, winner: e.Expression) -> bool:
    """It says so, or names several players outright."""
    node = field(ruleset.written.root.get("endings"), ending.name)
    return text(node, "shared_win") == "true" or isinstance(winner, e.Constant | e.Gather)
