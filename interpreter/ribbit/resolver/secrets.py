"""What a spec says about its secrets: what must stay hidden, and which rules mean to disclose something."""

from __future__ import annotations

from dataclasses import replace

from ribbit.errors import nearest, spec_error
from ribbit.resolver import conversions as to
from ribbit.resolver.scope import Scope
from ribbit.source.nodes import Node
from ribbit.syntax.fields import entries, field, scalars
from ribbit.syntax.tree import Tree
from ribbit.typed import expressions as e
from ribbit.typed.expressions import FLAG, Expression, Extent
from ribbit.typed.rules import Sentence


def hidden_from(scope: Scope, tree: Tree) -> Expression:
    if scope.rule not in (rule.path for rule in scope.written.secrets.values()):
        message = "What players know can only be asked about in an invariant, and not by way of a definition."
        raise spec_error("not-here", message, tree.place, "Write it out under `invariants`.")
    secret, players = scope.value(tree.parts[0]), scope.read(tree.parts[1], to.players)
    if not isinstance(secret, e.ValueOf):
        secret = to.as_set(scope, to.as_kind(scope, secret, "card", "cards, a counter or a marker"))
    return e.HiddenFrom(FLAG, Extent(tree), secret, players)


def stated(scope: Scope) -> dict[str, Sentence]:
    return {
        name: Sentence(
            name, rule.path, rule.place, replace(scope, rule=rule.path, me=True).read(rule.tree, to.flag)
        )
        for name, rule in scope.written.secrets.items()
    }


def disclosures(scope: Scope) -> dict[str, frozenset[str]]:
    """By the path of an action, a phase or some named steps."""
    root, rules = scope.written.root, dict[str, Node]()
    for section in ("actions", "phases", "steps"):
        for key, node in entries(root, section):
            rules[path := f"{section}.{key.text.partition('(')[0].strip()}"] = node
            for part in ("do", "then") if section != "steps" else ():
                rules |= {f"{path}.{part}.{name.text}": steps for name, steps in entries(node, part)}
    known = [*scope.components.zones, *scope.components.variables, *scope.written.actions]
    found = {path: names for path, node in rules.items() if (names := scalars(field(node, "discloses")))}
    for name in (name for names in found.values() for name in names if name.text not in known):
        with scope.resolver.collecting():
            fix = nearest(name.text, known, "Name the zone, counter, marker or action that holds the secret.")
            raise spec_error("unknown-name", f"Nothing is called `{name.text}`.", name.place, fix)
    return {path: frozenset(name.text for name in names) for path, names in found.items()}
