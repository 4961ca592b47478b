"""The facts of earlier proofs. They only save guessing: each is proved again before anything rests on it."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ribbit.automaton.statements import Statement, operands, walk
from ribbit.proofs.circuit import CircuitTooLarge
from ribbit.proofs.execution import Location
from ribbit.proofs.facts import Fact
from ribbit.proofs.model import Frame, Model
from ribbit.proofs.problem import Problem

_MOST_FILES = 400  # beyond this, the oldest are deleted


class Saved(NamedTuple):
    attempt: int  # which of the prover's attempts made them
    facts: Mapping[str, list[Fact]]  # by the name of a location
    failed: frozenset[Fact] = frozenset()  # cases that were left open, if the rules are the very same

    def at(self, model: Model) -> dict[Location, list[Fact]]:
        """Those that still make sense."""
        read = Frame(model, Location("block")).footings[0][1]

        def makes_sense(fact: Fact) -> bool:
            try:
                return fact in guarantees or bool(read(fact))
            except (ValueError, TypeError, IndexError, OverflowError, CircuitTooLarge):
                return False

        guarantees = {("guarantee", index) for index in range(len(model.automaton.guarantees))}
        names = _names(model)
        return {at: list(filter(makes_sense, self.facts.get(name, ()))) for at, name in names.items()}


def _names(model: Model) -> dict[Location, str]:
    """By the rule that they belong to, which outlasts most edits."""
    automaton, seen, names = model.automaton, Counter[str](), {}
    for location in sorted(model.passages):
        name: str = location.kind
        if location.kind == "point":
            point = automaton.points[location.index]
            name = f"{point.rest.value} {automaton.sites[point.site].rule}"
        seen[name] += 1
        names[location] = f"{name} {seen[name]}"
    return names


class ProofCache:
    """Keeps a proof under a digest of the compiled rules, and under the game's name for its next edit."""

    def __init__(self, problem: Problem) -> None:
        automaton = problem.automaton
        code = [*automaton.blocks, *(point.offers for point in automaton.points)]
        rules = (
            problem.name,
            automaton.slots,
            automaton.initial,
            problem.start,
            [list(_outline(body)) for body in code],
        )
        keys = repr(rules), f"{problem.name} {automaton.players}"
        digests = [hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32] for key in keys]
        self._paths = [problem.folder / f"{digest}.json" for digest in digests] if problem.folder else []

    def load(self) -> Saved | None:
        for path in self._paths:
            with contextlib.suppress(
                OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError
            ):
                data = json.loads(path.read_bytes())
                facts = {name: list(map(_frozen, each)) for name, each in data["facts"].items()}
                return Saved(
                    int(data["attempt"]),
                    facts,
                    frozenset(map(_frozen, data["failed"] if path == self._paths[0] else ())),
                )
        return None

    def save(
        self, attempt: int, model: Model, proved: Mapping[Location, Iterable[Fact]], failed: Iterable[Fact]
    ) -> None:
        facts = {name: list(proved[at]) for at, name in _names(model).items()}
        text = json.dumps({"attempt": attempt, "facts": facts, "failed": list(failed)})
        with contextlib.suppress(OSError):  # a proof is no worse for not being saved
            for path in self._paths:
                path.parent.mkdir(parents=True, exist_ok=True)
                draft = path.with_suffix(f".{os.getpid()}")
                draft.write_text(text, encoding="utf-8")
                draft.replace(path)
            files = list(self._paths[0].parent.iterdir()) if self._paths else []
            for old in sorted(files, key=_age)[:-_MOST_FILES] if len(files) > _MOST_FILES else ():
                old.unlink()


def _outline(body: list[Statement]) -> Iterator[object]:
    """Enough to tell different rules apart, as a rule. To confuse two would only cost time."""
    for statement in walk(body):
        yield type(statement).__name__
        for expr in (part for operand in operands(statement) for part in operand.walk()):
            yield expr.op.value, expr.value, expr.table and hash(expr.table.values)


def _age(path: Path) -> float:
    return path.stat().st_mtime


def _frozen(data: object) -> Fact:
    if not isinstance(data, list) or not all(isinstance(each, list | str | int) for each in data):
        raise ValueError(data)
    return tuple(_frozen(each) if isinstance(each, list) else each for each in data)
