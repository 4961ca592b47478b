"""An ending that comes before a phase's `then` has settled who wins, as when the last trick is not scored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ribbit.checks.phases import within
from ribbit.checks.results import Finding
from ribbit.engines.evaluator import Happening
from ribbit.errors import Diagnostic
from ribbit.game.record import Record
from ribbit.syntax.rules import Ending, Rules
from ribbit.syntax.tree import Tree

# Which part of a step it changes.
_TARGETS = {"set": 0, "set_all": 0, "add": 1, "subtract": 1, "move": 2, "deal": 2}


def cut_short(ending: Ending, record: Record) -> Iterator[Finding]:
    """`record` is a game with that ending."""
    game, rules = record.game, record.game.rules
    if not (ending.when and record.moves):
        return
    *_, before, _ = record.states()
    events: list[Happening] = []
    before.step([move.choice for move in before.read(record.moves[-1])], events)
    finished = {game.automaton.phases[values[0]] for what, values, _ in events if what == "then"}
    deciding = {part.text for part in _written_out(rules, [ending.winner, rules.score])}
    for phase in rules.phases.values():
        if phase.name not in finished and before.phase in {phase.name, *within(rules, phase.phases)}:
            steps = _written_out(rules, [step.tree for step in phase.then])
            targets = [step.parts[_TARGETS[step.kind]] for step in steps if step.kind in _TARGETS]
            changed = {(each.parts[1] if each.kind == "attribute" else each).text for each in targets}
            if missed := sorted(changed & deciding):
                message = (
                    f"The ending `{ending.name}` can come before the `then` of `{phase.name}`, which changes "
                    f"`{missed[0]}`, on which the result depends. If that should count, add to the ending's "
                    "`when` something that only the `then` makes true."
                )
                found = Diagnostic("cut-short", message, ending.when.place)
                yield Finding(found, ending.path, False, (game.players,), record)


def _written_out(rules: Rules, trees: Iterable[Tree]) -> Iterator[Tree]:
    """Every part of these sentences, and of the definitions and steps that they name."""
    waiting, named = [tree for tree in trees if tree], {**rules.define, **rules.steps}
    while waiting:
        for part in waiting.pop().walk():
            yield part
            if part.kind in ("name", "token") and (rule := named.pop(part.text, None)):
                waiting.append(rule.tree)
