"""The policies that sampled games follow: toward a condition, a rule, a win or an extreme."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ribbit.automaton import build
from ribbit.automaton.expr import Expr, Var
from ribbit.automaton.machine import Routine
from ribbit.automaton.statements import Return
from ribbit.checks import nearness
from ribbit.checks.scout import Sight
from ribbit.compiler import board
from ribbit.compiler.convert import read_number
from ribbit.compiler.scope import Scope
from ribbit.compiler.things import Cells
from ribbit.compiler.values import Plain
from ribbit.engines.interface import Policy
from ribbit.errors import Place, SpecError
from ribbit.game.game import Game
from ribbit.syntax.tree import Tree

_MOST = 24  # guides of one kind: each must be compiled, and takes a share of the games
_NEARNESS_WEIGHT = 1_000  # of one unit of nearness, against one of `progress`


@dataclass(frozen=True)
class Aim:
    policy: Policy
    sight: Sight | None = None  # it is dropped once this has been seen,
    site: int | None = None  # or once this rule has fired


def toward(game: Game, tree: Tree, wanted: bool = True, sight: Sight | None = None) -> list[Aim]:
    """Everyone works together for a condition. Where it gives no lead, a second policy plays to get on."""

    def near(scope: Scope) -> Expr:
        return nearness.distance(scope, tree, wanted)

    def near_and_ahead(scope: Scope) -> Expr:
        seats = (replace(scope, me=build.number(seat)) for seat in range(game.players))
        each = [scope.code.keep(read_number(seat, game.rules.progress)) for seat in seats]
        ahead = build.combine(build.greatest, each, build.ZERO)
        return build.sub(build.mul(near(scope), build.number(_NEARNESS_WEIGHT)), ahead)

    readers = [near, near_and_ahead] if game.rules.progress and wanted else [near]
    guides = (_guide(game, read) for read in readers)
    return [Aim(Policy(guide, minimise=True), sight) for guide in guides if guide]


def to_win(game: Game) -> list[Aim]:
    return [Aim(Policy(game.automaton.progress))] if game.automaton.progress else []


def to_extremes(game: Game) -> list[Aim]:
    """Each zone as full and as empty as can be, and likewise counters, pieces and the players still in."""
    guides = [Routine([Return(measure)]) for measure in _measures(game) if not measure.is_const][:_MOST]
    return [Aim(Policy(guide, minimise=minimise)) for guide in guides for minimise in (False, True)]


def _measures(game: Game) -> Iterator[Expr]:
    things = game.things

    def total(cells: Cells, indices: range) -> Expr:
        each = [cells.load(build.number(index)) for index in indices]
        return build.combine(build.add, map(build.count, each) if cells.slot.is_set else each, build.ZERO)

    for zone in things.zones.values():
        yield total(things.piles, range(zone.first, zone.first + (things.players if zone.each else 1)))
    for variable in things.variables.values():
        if variable.kind == "number":
            yield total(variable.cells, range(variable.cells.size))
    for piece in things.pieces.values():
        yield build.count(board.spaces_of(board.all_of(piece)))
    if things.still_in:
        yield build.count(things.still_in.load())


def to_rules(game: Game) -> list[Aim]:
    """For each rule with conditions that can be judged outside it: a mover who tries to meet them."""
    rules = game.rules
    needs: dict[Place, list[Tree]] = {
        phase.place: [phase.when] for phase in rules.phases.values() if phase.when
    }
    for action in rules.actions.values():
        chosen = {choice.name for choice in action.choices}
        needs[action.place] = [each.tree for each in action.conditions if not each.tree.names() & chosen]
    for sentence in rules.trees:
        needs |= {tree.place: [tree.parts[0]] for tree in sentence.walk() if tree.kind == "if_step"}
    aims: list[Aim] = []
    for index, site in enumerate(game.automaton.sites[:]):
        wanted = site.kind in ("phase", "action", "branch") and len(aims) < _MOST and needs.get(site.place)
        if wanted and (guide := _guide(game, _all_of(wanted), for_mover=True)):
            aims.append(Aim(Policy(guide, minimise=True), site=index))
    return aims


def _all_of(trees: Sequence[Tree]) -> Callable[[Scope], Expr]:
    return lambda scope: nearness.of_all(scope, trees)


def _guide(game: Game, read: Callable[[Scope], Expr], for_mover: bool = False) -> Routine | None:
    """None if the sentence makes no sense outside its rule."""
    seat = Var(0, game.players - 1, kind="player") if for_mover else None
    scope = replace(game.program.scope(), me=build.read(seat) if seat else None)
    with contextlib.suppress(SpecError):
        routine = game.program.question(scope, lambda scope: Plain("number", read(scope))).routine
        return replace(routine, seat=seat)
    return None


def guides_of(aims: Sequence[Aim]) -> list[Routine]:
    return [aim.policy.guide for aim in aims if aim.policy.guide]
