"""Count laps from the hindmost piece, so that a race with no fixed length has finitely many states.

Sound for a ring if nothing can tell when all its laps are shifted alike: no rule and no question reads a
distance there but to compare it with another. `progress` is no reader, since it only guides. Laps are not
shifted while a temporary holds a distance. Where nothing at all reads one, they are not counted.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import Expr, Op, Var
from ribbit.automaton.machine import Automaton, Slot
from ribbit.automaton.statements import Assign, Fail, If, Pause, Store, walk
from ribbit.compiler.blocks import Block, with_bodies
from ribbit.compiler.components.pieces import PieceKinds, too_far_apart
from ribbit.compiler.liveness import Liveness
from ribbit.compiler.passes.subject import Subject
from ribbit.compiler.storage import Cells
from ribbit.typed import expressions as typed
from ribbit.typed import rules, steps
from ribbit.typed.components import Piece, Track
from ribbit.typed.expressions import Expression, Local, Node


def normalise_rings(automaton: Automaton, subject: Subject) -> Automaton:
    store = subject.storage[PieceKinds]
    for track, entry in store.entries.items():
        racers = store.racers(track)
        laps = {cells.base: cells for cells, _, _ in racers}
        if not any(_measures(node, track) for node in subject.storage.uses(typed.Distance)):
            automaton = _uncounted(automaton, [entry, *laps.values()])
        elif not track.columns and _Shifts(track).unnoticed([subject.ruleset, *subject.questions]):
            automaton = _shifted(automaton, track, entry, racers)
    return automaton


def _measures(node: typed.Distance, track: Track) -> bool:
    piece = node.pieces.type.of
    return isinstance(piece, Piece) and piece.track is track and piece.counts_laps


def _with_range(automaton: Automaton, runs: Sequence[Cells], low: int, high: int) -> Automaton:
    slots = list(automaton.slots)
    for cells in runs:
        slots[cells.base : cells.base + cells.size] = [Slot(low, high)] * cells.size
    return replace(automaton, slots=slots)


def _uncounted(automaton: Automaton, runs: list[Cells]) -> Automaton:
    bases = {cells.base for cells in runs}

    def drop(body: Block) -> Block:
        return [
            with_bodies(each, drop) for each in body if not (isinstance(each, Store) and each.base in bases)
        ]

    return _with_range(replace(automaton, blocks=[drop(block) for block in automaton.blocks]), runs, 0, 0)


def _shifted(
    automaton: Automaton, track: Track, entry: Cells, racers: list[tuple[Cells, Expr, Expr]]
) -> Automaton:
    runs = [cells for cells, _, _ in racers]
    holding = _holding_laps(automaton, {cells.base for cells in (entry, *runs)})
    liveness = Liveness(automaton)
    skipped = {at for at, point in enumerate(automaton.points) if holding & liveness.at_point(point)}
    shift: Block = []
    check: Block = []
    for laps, key, racing in racers:
        gap = build.narrow(build.sub(laps.load(key), entry.load()), 0, 2 * limits.LAPS + 1)
        shift.append(If(racing, [Store(laps.base, key, gap)]))
        too_far = build.less(build.number(limits.LAP_GAP), laps.load(key))
        check.append(If(too_far, [Fail(automaton.sites.index(too_far_apart(track)))]))
    shift.append(Store(entry.base, build.ZERO, build.ZERO))
    normalising = [If(build.not_(build.equal(entry.load(), build.ZERO)), shift), *check]

    def insert(body: Block) -> Block:
        out: Block = []
        for statement in body:
            if isinstance(statement, Pause) and statement.point not in skipped:
                out += normalising
            out.append(with_bodies(statement, insert))
        return out

    automaton = replace(automaton, blocks=[insert(block) for block in automaton.blocks])
    return (
        automaton if skipped else _with_range(_with_range(automaton, [entry], 0, 0), runs, 0, limits.LAP_GAP)
    )


def _holding_laps(automaton: Automaton, bases: set[int]) -> set[Var]:
    """The temporaries whose value may be worked out from laps, other than by comparing them."""
    found: set[Var] = set()

    def tainted(expr: Expr) -> bool:
        if expr.op is Op.LOAD:
            return expr.value in bases
        return expr.var in found or (expr.op not in (Op.EQ, Op.LT, Op.LE) and any(map(tainted, expr.args)))

    numbers = [
        statement
        for block in automaton.blocks
        for statement in walk(block)
        if isinstance(statement, Assign) and statement.var.kind == "number" and not statement.var.is_set
    ]
    while more := {each.var for each in numbers if each.var not in found and tainted(each.value)}:
        found |= more
    return found


class _Noticed(Exception):
    """Something depends on the laps themselves."""


class _Shifts:
    """By how much each number would grow, if every distance on a ring grew by 1."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self.names: dict[Local, int] = {}
        self.known: dict[tuple[object, ...], int] = {}

    def unnoticed(self, readers: Sequence[Node]) -> bool:
        try:
            self.steady(*readers)
        except _Noticed:
            return False
        return True

    def steady(self, *nodes: Node) -> int:
        if any(self.of(node) for node in nodes):
            raise _Noticed
        return 0

    def alike(self, *nodes: Node) -> int:
        shifts = {self.of(node) for node in nodes}
        if len(shifts) > 1:
            raise _Noticed
        return shifts.pop()

    def called(self, names: Sequence[Local], given: Sequence[Expression], body: Node) -> int:
        shifts = [self.of(each) for each in given]
        if (key := (body, *shifts)) not in self.known:
            self.names.update(zip(names, shifts, strict=True))
            self.known[key] = self.of(body)
        return self.known[key]

    def of(self, node: Node) -> int:
        match node:
            case typed.Distance():
                return self.steady(node.pieces) + _measures(node, self.track)
            case typed.Read():
                return self.names.get(node.local, 0)
            case typed.Use(definition=rule):
                return self.called(rule.parameters, node.arguments, rule.body)
            case steps.Do(group=group):
                return self.called(group.parameters, node.arguments, group.body)
            case steps.Let():
                self.names[node.local] = self.of(node.value)
            case steps.Change():
                if self.of(node.value) != self.names.get(node.local, 0):
                    raise _Noticed
            case typed.As():
                return self.steady(node.player) + self.of(node.value)
            case typed.Something():
                return self.of(node.value)
            case typed.Arithmetic():
                return self.arithmetic(node)
            case typed.Compare() | typed.Equal():
                self.alike(node.left, node.right)
            case typed.Conditional():
                return self.steady(node.test) + self.alike(node.yes, node.no)
            case typed.Otherwise():
                return self.alike(node.value, node.fallback)
            case typed.Combine():
                return (
                    sum(map(self.of, node.numbers)) if node.function == "sum" else self.alike(*node.numbers)
                )
            case typed.Total() if node.function != "sum":
                return self.steady(node.things) + self.of(node.item)
            case _:
                self.parts(node)
        return 0

    def parts(self, node: Node) -> None:
        """Keys are only compared with each other, and some parts are no readers."""
        keys: Sequence[Node] = ()
        unread: Node | None = None
        match node:
            case typed.Best():
                keys = [node.key]
            case steps.For():
                keys = node.keys
            case rules.Phase():
                if (node,) in self.known:
                    return
                self.known[node,] = 0
                keys = node.order
            case rules.Condition():
                unread = node.refusal  # the reference interpreter works it out
            case rules.Ruleset():
                unread = node.progress
        for part in node.parts():
            if part in keys:
                self.of(part.value if isinstance(part, rules.Sentence) else part)
            elif part is not unread:
                self.steady(part)

    def arithmetic(self, node: typed.Arithmetic) -> int:
        left, right = self.of(node.left), self.of(node.right)
        if node.operator in "+-":
            return left + right if node.operator == "+" else left - right
        if not (left or right):
            return 0
        fixed = node.left if right else node.right
        if isinstance(fixed, typed.Constant) and isinstance(fixed.value, int):
            if node.operator == "*":
                return (left + right) * fixed.value
            if (
                node.operator == "mod"
                and left
                and fixed.value
                and not left * len(self.track.lanes[0]) % fixed.value
            ):
                return 0
        raise _Noticed
