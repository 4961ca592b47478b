"""Rewrites the loops of one body so that its C does less. Values, marks and faults stay as they were.

The evaluator runs the body as it stands, so holding the two engines together tests this.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ribbit.automaton import build
from ribbit.automaton.expr import Expr, Op, Var
from ribbit.automaton.statements import (
    Assign,
    Break,
    Event,
    Fail,
    ForEach,
    If,
    Loop,
    Statement,
    Store,
    Trial,
    bodies,
    operands,
    walk,
)

Around = tuple[If | ForEach | Loop, ...]  # the statements that hold one, outermost first
_WORTH_KEEPING = 3  # statements in a loop


def with_shortcuts(body: list[Statement]) -> list[Statement]:
    loops = [each for each in walk(body) if isinstance(each, ForEach)]
    if not loops or len(set(loops)) < len(loops):  # the analysis takes each statement to be in one place
        return body
    return _Shortener(body).rewritten(body, ())


def _reads(exprs: Iterable[Expr]) -> Iterator[Var]:
    return (part.var for expr in exprs for part in expr.walk() if part.var)


def _own_reads(statement: Statement) -> Iterator[Var]:
    """As C sees them."""
    return _reads(() if isinstance(statement, Event | Fail) else operands(statement))


def _written(body: list[Statement]) -> set[Var]:
    return {each.var for each in walk(body) if isinstance(each, Assign | ForEach)}


def _inputs(body: list[Statement]) -> tuple[set[Var], set[Var]]:
    """What a body may read before it has written it, and what it surely writes."""
    inputs: set[Var] = set()
    sure: set[Var] = set()
    for statement in body:
        inner = [_inputs(each) for each in bodies(statement)]
        own = {statement.var} if isinstance(statement, ForEach) else set()
        inputs |= set(_own_reads(statement)).union(*(reads - own for reads, _ in inner)) - sure
        if isinstance(statement, Assign):
            sure.add(statement.var)
        elif isinstance(statement, If):
            sure |= inner[0][1] & inner[1][1]
    return inputs, sure


def _is_quiet(loop: ForEach) -> bool:
    """Whether it only works out temporaries, or fails."""
    return all(isinstance(each, Assign | If | ForEach | Break | Fail | Event) for each in walk(loop.body))


class _Shortener:
    def __init__(self, body: list[Statement]) -> None:
        self._reads = Counter(var for each in walk(body) for var in _own_reads(each))
        self._tests_of_any = Counter(
            part.args[0].var
            for each in walk(body)
            for expr in (() if isinstance(each, Event | Fail) else operands(each))
            for part in expr.walk()
            if part.op is Op.ANY
        )
        self._storing = {
            each
            for each in walk(body)
            if bodies(each) and any(isinstance(inner, Store) for inner in walk([each]))
        }
        self._varies: dict[Var, set[Statement]] = defaultdict(set)  # the loops from turn to turn of which
        self._resets: dict[Statement, list[Statement]] = defaultdict(list)  # to put before a loop
        self._find_what_varies(body)

    def _varying(self, exprs: Iterable[Expr]) -> set[Statement]:
        found: set[Statement] = set()
        for part in (part for expr in exprs for part in expr.walk()):
            found |= self._varies[part.var] if part.var else self._storing if part.op is Op.LOAD else set()
        return found

    def _find_what_varies(self, body: list[Statement]) -> None:
        writes: list[tuple[Var, Around, tuple[Expr, ...]]] = []
        common: dict[Var, set[Statement]] = {}  # what holds every mention of it
        deciding: dict[Statement, list[Expr]] = {}  # whether, or how often, what it holds is run

        def visit(body: list[Statement], around: Around) -> None:
            for each in body:
                inside = (*around, each) if isinstance(each, If | ForEach | Loop) else around
                for var in _own_reads(each):
                    common[var] = common.get(var, {*around}) & {*around}
                if isinstance(each, Assign | ForEach):
                    common[each.var] = common.get(each.var, {*inside}) & {*inside}
                    writes.append((each.var, inside, operands(each)))
                deciding[each] = list(operands(each))
                if isinstance(each, ForEach | Loop):
                    for var in _inputs(each.body)[0] & _written(each.body):
                        self._varies[var].add(each)
                if isinstance(each, ForEach):
                    self._varies[each.var].add(each)
                if isinstance(each, Break):
                    at = max(at for at, outer in enumerate(around) if not isinstance(outer, If))
                    deciding[around[at]] += [test for outer in around[at + 1 :] for test in operands(outer)]
                for inner in bodies(each):
                    visit(inner, inside)

        visit(body, ())
        growing = True
        while growing:
            growing = False
            for var, around, values in writes:
                apart = [outer for outer in around if outer not in common[var]]
                found = self._varying([*values, *(test for outer in apart for test in deciding[outer])])
                found.update(outer for outer in apart if not isinstance(outer, If))
                growing |= not found <= self._varies[var]
                self._varies[var] |= found

    def rewritten(
        self, body: list[Statement], around: Around, ends: Statement | None = None
    ) -> list[Statement]:
        """The loop that holds this body is left after the statement `ends`."""
        found: list[Statement] = []
        for each in body:
            if isinstance(each, If):
                then, otherwise = (self.rewritten(inner, (*around, each), ends) for inner in bodies(each))
                found.append(If(each.test, then, otherwise))
            elif isinstance(each, Trial):
                found.append(Trial(self.rewritten(each.body, around)))
            elif isinstance(each, Loop):
                loop = Loop(self.rewritten(each.body, (*around, each)))
                found += [*self._resets[each], loop]
            elif isinstance(each, ForEach):
                inner = self.rewritten(each.body, (*around, each), self._deciding_find(each))
                inner += self._leaving_once_set(each)
                found += self._once(each, [*self._resets[each], ForEach(each.var, each.over, inner)], around)
            else:
                found += [each, Break()] if each is ends else [each]
        return found

    def _results(self, loop: ForEach) -> list[Var]:
        """What it writes for others to read."""
        own = Counter(var for each in walk(loop.body) for var in _own_reads(each))
        written = dict.fromkeys(each.var for each in walk([loop]) if isinstance(each, Assign | ForEach))
        carried = _inputs([loop])[0]
        return [var for var in written if self._reads[var] > own[var] or var in carried]

    def _leaving_once_set(self, loop: ForEach) -> list[Statement]:
        """If a loop can only raise a flag, as for `can`, and cannot fail: what ends it once that is up."""
        inside, results = list(walk(loop.body)), self._results(loop)
        if len(results) != 1 or not _is_quiet(loop) or any(isinstance(each, Fail) for each in inside):
            return []
        (flag,) = results
        written = [each for each in walk([loop]) if isinstance(each, Assign | ForEach) and each.var is flag]
        raises = all(
            isinstance(each, Assign) and each.value.is_const and each.value.value == 1 for each in written
        )
        if flag.is_set or not raises or flag.low == flag.high:
            return []
        return [If(build.equal(build.read(flag), build.ONE), [Break()])]

    def _deciding_find(self, loop: ForEach) -> Statement | None:
        """If a loop only gathers a set that is asked whether it is empty: the statement that adds to it."""
        results = self._results(loop)
        if (
            len(results) != 1
            or not _is_quiet(loop)
            or self._reads[results[0]] != self._tests_of_any[results[0]] + 1
        ):
            return None
        (found,) = results
        match [each for each in walk(loop.body) if isinstance(each, Assign) and each.var is found]:
            case [Assign(_, Expr(op=Op.UNION, args=(so_far, Expr(op=Op.SINGLE)))) as adding] if (
                so_far.var is found
            ):
                pass
            case _:
                return None
        before = loop.body[:-1]
        inner_loops = {each for each in walk([loop]) if isinstance(each, ForEach)}
        faults = sum(isinstance(each, Fail) for each in walk(loop.body))
        if (
            adding in walk(before)
            or any(adding in walk(each.body) for each in inner_loops - {loop})
            or any(found in _own_reads(each) for each in walk(loop.body) if each is not adding)
            or faults != self._settled_checks(before, inner_loops)
        ):
            return None
        return adding

    def _settled_checks(self, body: list[Statement], loops: set[ForEach]) -> int:
        """How many checks this always makes, and that come out the same in every turn of these loops."""
        count = 0
        for each in body:
            match each:
                case If(test, [Fail()], []):
                    count += not self._varying([test]) & loops
                case ForEach(_, over, inner) if over.is_const and over.value:
                    count += self._settled_checks(inner, loops)
                case If() | Break() if any(isinstance(inner, Break) for inner in walk([each])):
                    break
        return count

    def _once(self, loop: ForEach, made: list[Statement], around: Around) -> list[Statement]:
        """A loop that gives the same in every turn of those around it is run only the first time."""
        outers = [each for each in around if not isinstance(each, If)]
        if not outers or not _is_quiet(loop) or len(list(walk(loop.body))) < _WORTH_KEEPING:
            return made
        results = self._results(loop)
        varying = set[Statement]().union(*(self._varies[var] for var in [*_inputs([loop])[0], *results]))
        if any(
            part.op is Op.LOAD for each in walk([loop]) for expr in operands(each) for part in expr.walk()
        ):
            varying |= self._storing
        steady = None
        while outers and outers[-1] not in varying:
            steady = outers.pop()
        if steady is None:
            return made
        done, kept = Var(0, 1), [Var(var.low, var.high, var.is_set) for var in results]
        self._resets[steady].append(Assign(done, build.ZERO))
        keep = [Assign(copy, build.read(var)) for copy, var in zip(kept, results, strict=True)]
        recall: list[Statement] = [
            Assign(var, build.read(copy)) for copy, var in zip(kept, results, strict=True)
        ]
        return [If(build.read(done), recall, [*made, *keep, Assign(done, build.ONE)])]
