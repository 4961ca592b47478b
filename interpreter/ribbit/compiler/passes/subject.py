"""What a pass may know besides the automaton."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass

from ribbit.automaton.expr import Expr, Var
from ribbit.compiler.storage import Storage
from ribbit.typed.expressions import Node
from ribbit.typed.rules import Ruleset


@dataclass(frozen=True)
class Subject:
    ruleset: Ruleset
    questions: Sequence[Node]  # they count as readers, like the rules
    storage: Storage
    roots: Sequence[int]  # the blocks at which play can begin
    deciding: Sequence[Expr]  # all that is worked out to tell whether any ending holds
    fixed: Set[Var]  # the temporaries that only name a value: each is assigned in one place
    changing: Set[Var]  # dice, and the names whose values steps change
