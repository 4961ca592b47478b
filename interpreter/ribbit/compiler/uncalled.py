"""Definitions and steps that take values, but that nothing calls.

They cannot be compiled, as only a call gives their values a type. Their names can still be checked.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ribbit.compiler.names import RESERVED, piece_called
from ribbit.compiler.scope import Scope, circular
from ribbit.errors import Diagnostic, nearest
from ribbit.syntax.rules import Sentence
from ribbit.syntax.tree import Tree

_BINDING = ("select", "pick_one", "all_", "each", "for_step", "pick", "expressions")
_OWN_ATTRIBUTES = ("space", "distance", "owner", "card", "cards", "next")


def check_uncalled(scope: Scope) -> None:
    unit = scope.unit
    called = {target for _, target in unit.uses}
    sentences = (*unit.rules.define.values(), *unit.rules.steps.values())
    uncalled = [rule for rule in sentences if rule.parameters and rule.path not in called]
    for rule in uncalled:
        unit.problems += _unknown_names(scope, rule)
    if uncalled:
        unit.problems += _circles(uncalled)


def _unknown_names(scope: Scope, rule: Sentence) -> Iterator[Diagnostic]:
    unit, things, rules = scope.unit, scope.things, scope.unit.rules
    trees = list(rule.tree.walk())
    names = {*RESERVED, *unit.declared, *things.words, *unit.labels, *rule.parameters, "answer"}
    names |= {name for each in things.rule_names.values() for name in each}
    names |= {part.bound_name() or "" for tree in trees if tree.kind in _BINDING for part in tree.parts}
    names |= {tree.parts[0].text for tree in trees if tree.kind == "let"}
    attributes = {*_OWN_ATTRIBUTES, *unit.declared, *(name for _, name in things.attributes)}
    of_steps = {_called(tree.parts[0]) for tree in trees if tree.kind == "do"}
    of_rules: dict[str, Iterable[str]] = {
        "roll": things.dice,
        "finish": rules.endings,
        "can": rules.actions,
        "ask": rules.actions,
    }
    for tree in trees:
        if tree.kind in ("name", "call"):
            mentions, known = [_called(tree)], set(rules.steps) if _called(tree) in of_steps else names
        elif tree.kind == "attribute":
            mentions, known = [tree.parts[1]], attributes
        elif tree.kind in of_rules:
            mentions, known = list(tree.parts[tree.kind == "ask" :]), set(of_rules[tree.kind])
        else:
            continue
        for name in mentions:
            if name.text not in known and not piece_called(scope, name.text):
                fix = nearest(name.text, sorted(known), "Declare it, or correct its spelling.")
                yield Diagnostic("unknown-name", f"Nothing is called `{name.text}`.", name.place, fix)


def _called(tree: Tree) -> Tree:
    return tree.parts[0] if tree.kind == "call" else tree


def _circles(rules: list[Sentence]) -> Iterator[Diagnostic]:
    import networkx as nx

    by_path = {rule.path: rule for rule in rules}
    calls: nx.DiGraph[str] = nx.DiGraph()
    for rule in rules:
        steps = {tree.parts[0] for tree in rule.tree.walk() if tree.kind == "do"}
        for tree in rule.tree.walk():
            if tree.kind == "call" and tree.parts[0].text not in rule.parameters:
                calls.add_edge(rule.path, f"{'steps' if tree in steps else 'define'}.{tree.parts[0].text}")
    for part in sorted(map(sorted, nx.strongly_connected_components(calls))):
        if len(part) > 1 or calls.has_edge(part[0], part[0]):
            circle = [edge[0] for edge in nx.find_cycle(calls.subgraph(part), part[0])]
            yield circular([*circle, circle[0]], by_path[circle[0]].place)
