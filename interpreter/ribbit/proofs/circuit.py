"""Boolean gates, and the SAT solver that is asked about them.

A literal is a gate's number, or minus that for its negation. Equal gates are made once, so whatever a step
leaves alone keeps its very literal, and needs no solver.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

TRUE, FALSE = 1, -1
MOST_GATES = 1_500_000  # in one circuit; with its solver, each takes about 600 bytes

_ALL, _DIFFER, _CHOOSE = range(3)
Gate = tuple[int, ...]  # its kind and its inputs; empty for a free variable


class CircuitTooLarge(Exception):
    """The rules do not fit a circuit."""


class Circuit:
    def __init__(self) -> None:
        self.gates: list[Gate] = [(), ()]
        self.truths: list[int] = []  # literals that every solver takes as true
        self._made: dict[Gate, int] = {}
        self._sources: dict[int, int] = {TRUE: 0}

    def free(self) -> int:
        self.gates.append(())
        return len(self.gates) - 1

    def label(self, variables: Iterable[int], sources: int) -> None:
        """Say what free variables stand for, as a set of slots."""
        self._sources |= dict.fromkeys(map(abs, variables), sources) | {TRUE: 0}

    def variables(self, literal: int) -> list[int]:
        """The free ones that it depends on."""
        pending, seen = [abs(literal)], {TRUE}
        while pending:
            if (gate := pending.pop()) not in seen:
                seen.add(gate)
                pending += map(abs, self.gates[gate][1:])
        return [gate for gate in sorted(seen) if gate != TRUE and not self.gates[gate]]

    def sources(self, literals: Iterable[int]) -> int:
        """The labels of all the variables that these depend on."""
        known, gates, found = self._sources, self.gates, 0
        for literal in literals:
            pending, new = [abs(literal)], set()
            while pending:
                if (gate := pending.pop()) not in known and gate not in new:
                    new.add(gate)
                    pending += map(abs, gates[gate][1:])
            for gate in sorted(new):
                sources = 0
                for each in gates[gate][1:]:
                    sources |= known[abs(each)]
                known[gate] = sources
            found |= known[abs(literal)]
        return found

    def _gate(self, gate: Gate) -> int:
        made = self._made.get(gate)
        if made is None:
            made = self._made[gate] = len(self.gates)
            self.gates.append(gate)
            if made > MOST_GATES:
                raise CircuitTooLarge
        return made

    def both(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a == FALSE or b == FALSE or a == -b:
            return FALSE
        if a in (TRUE, b):
            return b
        return a if b == TRUE else self._gate((_ALL, a, b))

    def either(self, a: int, b: int) -> int:
        return -self.both(-a, -b)

    def all(self, literals: Iterable[int]) -> int:
        found = set(literals)
        found.discard(TRUE)
        if FALSE in found or any(-each in found for each in found):
            return FALSE
        if len(found) < 2:
            return found.pop() if found else TRUE
        return self._gate((_ALL, *sorted(found)))

    def any(self, literals: Iterable[int]) -> int:
        return -self.all([-each for each in literals])

    def differ(self, a: int, b: int) -> int:
        sign = 1 if (a < 0) == (b < 0) else -1
        a, b = abs(a), abs(b)
        if a > b:
            a, b = b, a
        return sign * (FALSE if a == b else -b if a == TRUE else self._gate((_DIFFER, a, b)))

    def choose(self, test: int, yes: int, no: int) -> int:
        if yes == no or test == TRUE:
            return yes
        if test == FALSE:
            return no
        if yes in (TRUE, test):
            return self.either(test, no)
        if yes in (FALSE, -test):
            return self.both(-test, no)
        if no in (TRUE, -test):
            return self.either(-test, yes)
        if no in (FALSE, test):
            return self.both(test, yes)
        return self._gate((_CHOOSE, test, yes, no) if test > 0 else (_CHOOSE, -test, no, yes))


class Solver:
    """CaDiCaL, which is given only the gates that its questions depend on."""

    def __init__(self, circuit: Circuit) -> None:
        from pysat.solvers import Cadical195

        self._circuit = circuit
        self._sat = Cadical195()
        self._sat.configure({"elim": 0, "lucky": 0})  # neither pays when the questions are many and small
        self._sat.add_clause([1])
        self._numbers = {TRUE: 1, FALSE: -1}  # the solver's own, by literal
        self._truths = 0
        self._model: list[int] = []
        self._values: dict[int, bool] = {}
        self._asked: Sequence[int] = ()

    def load(self, literal: int) -> int:
        numbers = self._numbers
        if literal in numbers:
            return numbers[literal]
        gates, add, count = self._circuit.gates, self._sat.add_clause, len(numbers) // 2
        pending, new = [abs(literal)], []
        while pending:
            gate = pending.pop()
            if gate not in numbers:
                count += 1
                numbers[gate], numbers[-gate] = count, -count
                if gates[gate]:
                    new.append(gate)
                    pending += map(abs, gates[gate][1:])
        for gate in new:
            out, kind = numbers[gate], gates[gate][0]
            inputs = [numbers[each] for each in gates[gate][1:]]
            if kind == _ALL:
                for each in inputs:
                    add((-out, each))
                add([out, *[-each for each in inputs]])
            elif kind == _DIFFER:
                a, b = inputs
                for clause in (-out, a, b), (-out, -a, -b), (out, -a, b), (out, a, -b):
                    add(clause)
            else:
                test, a, b = inputs
                for clause in (-out, -test, a), (-out, test, b), (out, -test, -a), (out, test, -b):
                    add(clause)
                add((-out, a, b))
                add((out, -a, -b))
        return numbers[literal]

    def require(self, *literals: int) -> None:
        """One of these is true from now on."""
        self._sat.add_clause([self.load(each) for each in literals])

    def solve(self, literals: Sequence[int], conflicts: int) -> bool | None:
        """Whether these can all be true; None if that takes more conflicts to tell."""
        for truth in self._circuit.truths[self._truths :]:
            self.require(truth)
        self._truths, self._asked = len(self._circuit.truths), literals
        assumptions = [self.load(each) for each in literals]
        self._sat.conf_budget(conflicts)
        answer: bool | None = self._sat.solve_limited(assumptions)
        if answer:
            self._model, self._values = self._sat.get_model(), {}
        return answer

    def core(self) -> set[int]:
        """After the answer False: those of the literals that cannot all be true."""
        core = set(self._sat.get_core() or ())
        return {each for each in self._asked if self._numbers[each] in core}

    def holds(self, literal: int) -> bool:
        """In the last model, extended to all gates. A variable that no question depended on is false."""
        values, gates, pending = self._values, self._circuit.gates, [abs(literal)]
        while pending:
            gate = pending[-1]
            number = self._numbers.get(gate, 0)
            if gate in values:
                pending.pop()
            elif 0 < number <= len(self._model) or not gates[gate]:
                values[gate] = 0 < number <= len(self._model) and self._model[number - 1] > 0
            elif missing := [abs(each) for each in gates[gate][1:] if abs(each) not in values]:
                pending += missing
            else:
                kind, inputs = gates[gate][0], [values[abs(each)] == (each > 0) for each in gates[gate][1:]]
                if kind == _CHOOSE:
                    values[gate] = inputs[1] if inputs[0] else inputs[2]
                else:
                    values[gate] = all(inputs) if kind == _ALL else inputs[0] != inputs[1]
        return values[abs(literal)] == (literal > 0)
