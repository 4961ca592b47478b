"""Passes. Each takes an automaton and gives one that plays the same game, faster or in fewer states."""

from collections.abc import Callable, Mapping

from ribbit.automaton.machine import Automaton
from ribbit.compiler.passes.clearing import clear_dead_values
from ribbit.compiler.passes.ending_checks import drop_ending_checks
from ribbit.compiler.passes.folding import fold
from ribbit.compiler.passes.rings import normalise_rings
from ribbit.compiler.passes.subject import Subject
from ribbit.compiler.passes.tabulating import tabulate

# In the order in which they run.
PASSES: Mapping[str, Callable[[Automaton, Subject], Automaton]] = {
    "drop-ending-checks": drop_ending_checks,
    "normalise-rings": normalise_rings,
    "tabulate": tabulate,
    "fold": fold,
    "clear-dead-values": clear_dead_values,
}
FORGETFUL = frozenset(["normalise-rings", "clear-dead-values"])  # a state then tells less than all
NEED_SLOTS = frozenset(["clear-dead-values"])  # these run once temporaries have their slots
