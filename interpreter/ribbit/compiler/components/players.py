"""Players: who is still in."""

from __future__ import annotations

from ribbit.automaton import build
from ribbit.automaton.expr import Expr
from ribbit.automaton.machine import Slots
from ribbit.compiler.expressions import something
from ribbit.compiler.scope import Scope, does, reads
from ribbit.compiler.storage import Keeper, Storage, set_of
from ribbit.compiler.values import Members, Single, Value, all_of
from ribbit.typed import expressions as typed
from ribbit.typed.components import Position
from ribbit.typed.steps import Eliminate


class Players(Keeper):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self.cells = storage.allot(storage.set_of("player"), 1) if any(storage.uses(Eliminate)) else None
        self.still_in = self.cells.load() if self.cells else all_of(storage.players)

    def decode(self, slots: Slots, position: Position) -> None:
        position.players = self.storage.things(
            "player", slots[self.cells.base] if self.cells else self.still_in.value
        )

    def encode(self, position: Position, slots: list[int]) -> None:
        if self.cells:
            slots[self.cells.base] = set_of(position.players)


def still_in(scope: Scope) -> Expr:
    return scope.storage[Players].still_in


def neighbour(scope: Scope, among: Expr, thing: Expr, kind: str, onward: bool, wraps: bool = True) -> Expr:
    """The member after this one, or before it."""
    among = scope.code.keep(among, kind)
    if onward:
        beyond = build.minus(among, build.below(build.add(thing, build.ONE)))
    else:
        beyond = build.inter(among, build.below(thing))
    nearest = build.first if onward else build.last
    if not wraps:
        return nearest(beyond)
    beyond = scope.code.keep(beyond, kind)
    return nearest(build.cond(build.any_(beyond), beyond, among))


@reads(typed.PlayersIn)
def _players(scope: Scope, node: typed.PlayersIn) -> Value:
    return Members(still_in(scope))


@reads(typed.NextPlayer)
def _next(scope: Scope, node: typed.NextPlayer) -> Value:
    player, players = scope.one(node.player), scope.storage.players
    if still_in(scope).is_const:
        step = 1 if node.onward else -1
        return Single(build.look_up([(seat + step) % players for seat in range(players)], player))
    found = Single(neighbour(scope, still_in(scope), player, "player", node.onward))
    return something(scope, found, node) if node.type.shape == typed.ONE else found


@does(Eliminate)
def _eliminate(scope: Scope, step: Eliminate) -> None:
    code, cells = scope.code, scope.storage[Players].cells
    assert cells
    leaving = code.keep(build.inter(scope.set(step.players), cells.load()), "player")
    code.tell("eliminate", leaving)
    code.store(cells, build.ZERO, build.minus(cells.load(), leaving))
    with code.each(leaving, "player") as player:
        for keeper in scope.acting_keepers:
            keeper.eliminate(scope, player, step)
