"""A merged document to Rules. Every sentence that does not parse is reported at once."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from ribbit import limits
from ribbit.errors import Diagnostic, Place, SpecError
from ribbit.source.nodes import Mapping, Node, Scalar
from ribbit.syntax.fields import as_scalar, entries, field, items, scalar, scalars, text
from ribbit.syntax.mistakes import SEVERAL_CHOICES
from ribbit.syntax.parser import parse_choice, parse_condition, parse_expression, parse_message, parse_steps
from ribbit.syntax.rules import (
    TAKES,
    Action,
    Choosing,
    Condition,
    Ending,
    Example,
    Flow,
    FlowRepeat,
    Measure,
    Phase,
    Rules,
    Sentence,
)
from ribbit.syntax.tree import ABSENT, Tree

Parse = Callable[[Scalar], Tree]


def read_rules(root: Mapping) -> Rules:
    rules = read_in_part(root)
    if rules.problems:
        raise SpecError(*rules.problems)
    return rules


def read_in_part(root: Mapping) -> Rules:
    """All that can be read, so that the resolver can report the other mistakes with these."""
    reader = _Reader()
    return Rules(
        root=root,
        players=reader.parse(root, "players"),
        define=reader.sentences(root, "define", "is"),
        steps=reader.sentences(root, "steps", "do", parse_steps),
        actions={key.text: reader.action(key, node) for key, node in entries(root, "actions")},
        phases={key.text: reader.phase(key, node) for key, node in entries(root, "phases")},
        flow=reader.flow(root.get("flow")),
        endings={key.text: reader.ending(key, node) for key, node in entries(root, "endings")},
        score=reader.parse(root, "score"),
        progress=reader.parse(root, "progress"),
        invariants=(invariants := reader.sentences(root, "invariants", "that")),
        secrets={
            name: invariants.pop(name) for name, rule in [*invariants.items()] if _states_a_secret(rule)
        },
        goals=reader.sentences(root, "goals", "that"),
        measures={key.text: reader.measure(key, node) for key, node in entries(root, "measures")},
        examples={key.text: reader.example(key, node) for key, node in entries(root, "examples")},
        trees=tuple(reader.trees),
        problems=tuple(reader.problems),
    )


def read_measure(key: Scalar, node: Node) -> Measure:
    """One that is in no spec."""
    reader = _Reader()
    measure = reader.measure(key, node)
    if reader.problems:
        raise SpecError(*reader.problems)
    return measure


def _states_a_secret(invariant: Sentence) -> bool:
    return any(part.kind == "hidden" for part in invariant.tree.walk())


def _head(name: str, parent: str, key: Scalar, node: Node) -> tuple[str, str, Place, str, str]:
    return name, f"{parent}.{name}", key.place, text(node, "text"), text(node, "ruling")


class _Reader:
    def __init__(self) -> None:
        self.problems: list[Diagnostic] = []
        self.trees: list[Tree] = []

    def complain(self, code: str, message: str, place: Place, fix: str) -> None:
        self.problems.append(Diagnostic(code, message, place, fix))

    def tree(self, node: Node | None, parse: Parse = parse_expression) -> Tree:
        if node is None:
            return ABSENT
        try:
            self.trees.append(parse(as_scalar(node)))
        except SpecError as error:
            self.problems += error.diagnostics
            source = node if isinstance(node, Scalar) else Scalar("", node.place)
            self.trees.append(Tree("broken", (), source, 0, len(source.text)))
        return self.trees[-1]

    def parse(self, node: Node, key: str, parse: Parse = parse_expression) -> Tree:
        return self.tree(field(node, key), parse)

    def sentences(
        self, owner: Node, section: str, long_key: str, parse: Parse = parse_expression, parent: str = ""
    ) -> dict[str, Sentence]:
        """Named sentences, each written bare or as a mapping with notes."""
        found: dict[str, Sentence] = {}
        for key, node in entries(owner, section):
            name, *parameters = re.findall(r"[^\s(),]+", key.text) or [key.text]
            if name in found or len(set(parameters)) < len(parameters):
                self.complain("duplicate-name", f"`{key.text}` repeats a name.", key.place, "Rename one.")
            tree = self.tree(node if isinstance(node, Scalar) else field(node, long_key), parse)
            found[name] = Sentence(*_head(name, parent + section, key, node), tree, tuple(parameters))
        return found

    def several(self, owner: Node, path: str, key: str, parse: Parse = parse_steps) -> tuple[Sentence, ...]:
        """One sentence, or a mapping of named ones."""
        node = field(owner, key)
        if isinstance(node, Scalar):
            return (Sentence(key, f"{path}.{key}", node.place, "", "", self.tree(node, parse)),)
        return tuple(self.sentences(owner, key, "do", parse, f"{path}.").values())

    def action(self, key: Scalar, node: Node) -> Action:
        path = f"actions.{key.text}"
        conditions = tuple(self.condition(path, name, rule) for name, rule in entries(node, "require"))
        return Action(
            *_head(key.text, "actions", key, node),
            self.choices(field(node, "choose")),
            conditions,
            self.several(node, path, "do"),
            secret=text(node, "secret") in ("true", "wholly"),
            wholly_secret=text(node, "secret") == "wholly",
        )

    def condition(self, path: str, name: Scalar, rule: Node) -> Condition:
        tree = self.tree(rule if isinstance(rule, Scalar) else field(rule, "that"), parse_condition)
        test, soft = tree.parts or (tree, ABSENT)
        head = _head(name.text, f"{path}.require", name, rule)
        return Condition(*head, test, self.parse(rule, "else", parse_message), bool(soft))

    def choices(self, node: Node | None) -> tuple[Choosing, ...]:
        found: dict[str, Choosing] = {}
        for item in items(node):
            if (tree := self.tree(item, parse_choice)).kind == "broken":
                continue
            optional, selection, if_any = tree.parts if tree.kind == "one_choice" else (ABSENT, tree, ABSENT)
            name = selection.bound_name()
            some = selection.kind == "pick_one" and selection.parts[0].text == "some"
            if some and not optional and not if_any and selection.parts[1].kind in ("binary", "select"):
                name = selection.parts[1].bound_name() if len(selection.parts[1].parts) < 4 else None
            elif selection.kind == "set_choice":
                name = selection.parts[1].text
            if name is None:
                fix = "Write it as `NAME in THINGS`, such as `card in my.hand`."
                if selection.kind in ("and_", "or_"):
                    fix = "List things in brackets, as in `except [a, b]`. Put conditions after `where`."
                    fix = SEVERAL_CHOICES if all(part.bound_name() for part in selection.parts) else fix
                self.trees.append(replace(selection, kind="broken"))
                self.complain("unnamed-choice", "This choice has no name.", selection.place, fix)
            elif name in found:
                self.complain("duplicate-name", f"`{name}` is chosen twice.", selection.place, "Rename one.")
            elif len(found) == limits.CHOICES:
                message = f"An action has at most {limits.CHOICES} choices."
                self.complain("too-large", message, selection.place, "Split it in two with `ask`.")
                break
            else:
                found[name] = Choosing(
                    name, bool(optional or if_any), selection, bool(if_any), not selection.bound_name()
                )
        return tuple(found.values())

    def phase(self, key: Scalar, node: Node) -> Phase:
        path = f"phases.{key.text}"
        return Phase(
            *_head(key.text, "phases", key, node),
            by=self.parse(node, "by"),
            together=self.parse(node, "together"),
            first=self.parse(node, "first"),
            order=self.several(node, path, "order", parse_expression),
            when=self.parse(node, "when"),
            do=self.several(node, path, "do"),
            actions=scalars(field(node, "actions")),
            while_=self.parse(node, "while"),
            phases=self.flow(field(node, "phases")),
            then=self.several(node, path, "then"),
            next=self.parse(node, "next"),
            until=self.parse(node, "until"),
        )

    def flow(self, node: Node | None) -> Flow:
        return tuple(item if isinstance(item, Scalar) else self.repeat(item) for item in items(node))

    def repeat(self, node: Node) -> FlowRepeat:
        inner = self.flow(field(node, "repeat"))
        return FlowRepeat(node.place, inner, self.parse(node, "until"), self.parse(node, "times"))

    def ending(self, key: Scalar, node: Node) -> Ending:
        head = _head(key.text, "endings", key, node)
        return Ending(
            *head, self.parse(node, "when"), self.parse(node, "winner"), scalars(field(node, "beats"))
        )

    def measure(self, key: Scalar, node: Node) -> Measure:
        takes = ["final"] if isinstance(node, Scalar) else [take for take in TAKES if field(node, take)]
        if len(takes) != 1:
            fix = f"Give one of {', '.join(TAKES)}."
            self.complain("bad-measure", f"`{key.text}` must say what to measure, once.", key.place, fix)
        take = takes[0] if takes else "final"
        if take == "final" and (at := scalar(node, "at")):
            fix = "For the last value in a phase, write `last` in place of `final`."
            self.complain("bad-measure", "A game that is over is in no phase.", at.place, fix)
        value = self.tree(node if isinstance(node, Scalar) else field(node, take))
        head = _head(key.text, "measures", key, node)
        return Measure(*head, take, value, self.parse(node, "when"), scalar(node, "at"))

    def example(self, key: Scalar, node: Node) -> Example:
        options, illegal, winners = field(node, "options"), field(node, "illegal"), field(node, "winners")
        if isinstance(illegal, Mapping):
            refused = tuple((move, as_scalar(why).text) for move, why in entries(node, "illegal"))
        else:
            refused = tuple((move, "") for move in scalars(illegal))
        return Example(
            *_head(key.text, "examples", key, node),
            players=self.parse(node, "players"),
            options=options if isinstance(options, Mapping) else None,
            at=scalar(node, "at"),
            player=self.parse(node, "player"),
            given=self.parse(node, "given", parse_steps),
            moves=scalars(field(node, "moves")),
            legal=scalars(field(node, "legal")),
            illegal=refused,
            then=tuple(self.tree(item) for item in items(field(node, "then"))),
            ending=scalar(node, "ending"),
            winners=None if winners is None else scalars(winners),
        )
