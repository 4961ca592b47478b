"""The policies that sampled games follow: toward a condition, a rule, a win or an extreme."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ribbit.automaton.machine import Routine
from ribbit.checks.searching.nearness import combined, distance, number
from ribbit.engines.interface import Policy
from ribbit.errors import Place, SpecError
from ribbit.game.game import Game
from ribbit.proofs.problem import Case
from ribbit.typed import expressions as e
from ribbit.typed.components import Family
from ribbit.typed.expressions import NUMBER, Expression, Extent, Type
from ribbit.typed.steps import Eliminate, If

_MOST = 24  # guides of one kind: each must be compiled, and takes a share of the games
_NEARNESS_WEIGHT = 1_000  # of one unit of nearness, against one of `progress`


@dataclass(frozen=True)
class Aim:
    policy: Policy
    case: Case | None = None  # it is dropped once this has been seen,
    site: int | None = None  # or once this rule has fired


def toward(game: Game, condition: Expression, wanted: bool = True, case: Case | None = None) -> list[Aim]:
    """Everyone works together for a condition. Where it gives no lead, a second policy plays to get on."""
    near, at = distance(game.ruleset.components, condition, wanted), condition.at
    measures = [near]
    if game.ruleset.progress and wanted:
        ahead = combined("highest", of_each_seat(game, game.ruleset.progress))
        weighted = e.Arithmetic(NUMBER, at, "*", near, number(_NEARNESS_WEIGHT, at))
        measures.append(e.Arithmetic(NUMBER, at, "-", weighted, ahead))
    guides = (_guide(game, measure) for measure in measures)
    return [Aim(Policy(guide, minimise=True), case) for guide in guides if guide]


def of_each_seat(game: Game, value: Expression) -> list[Expression]:
    seats = (e.Constant(e.PLAYER, value.at, seat) for seat in game.ruleset.components.seats)
    return [e.As(value.type, value.at, seat, value) for seat in seats]


def to_win(game: Game) -> list[Aim]:
    return [Aim(Policy(game.automaton.progress))] if game.automaton.progress else []


def to_extremes(game: Game) -> list[Aim]:
    """Each zone as full and as empty as can be, and likewise counters, pieces and the players still in."""
    guides = filter(None, (_guide(game, measure) for measure in itertools.islice(_measures(game), _MOST)))
    return [Aim(Policy(guide, minimise=minimise)) for guide in guides for minimise in (False, True)]


def _measures(game: Game) -> Iterator[Expression]:
    components, at = game.ruleset.components, Extent(game.rules.players)

    def every(family: Family) -> tuple[Expression, ...]:
        return tuple(
            e.Constant(Type(axis.kind, e.SET), at, tuple(sorted(axis.values))) for axis in family.axes
        )

    for zone in components.zones.values() if components.cards else ():
        zones = e.ZoneOf(Type("card", e.ZONES if zone.axes else e.ZONE, zone), at, zone, every(zone))
        yield e.Count(NUMBER, at, e.CardsIn(Type("card", e.SET), at, zones))
    for variable in components.variables.values():
        if variable.bounds and len(variable.bounds) > 1:
            kinds = [Type(axis.kind) for axis in variable.axes]
            keys = (tuple(map(e.Constant, kinds, itertools.repeat(at), key)) for key in variable.keys)
            yield combined("sum", [e.ValueOf(NUMBER, at, variable, key) for key in keys])
    for piece in components.pieces.values():
        pieces = e.PiecesOf(Type("piece", e.PIECES, piece), at, piece, every(piece))
        yield e.Count(NUMBER, at, e.PieceSpaces(Type("space", e.SET), at, pieces))
    if any(isinstance(node, Eliminate) for node in game.ruleset.walk()):
        yield e.Count(NUMBER, at, e.PlayersIn(Type("player", e.SET), at))


def to_rules(game: Game) -> list[Aim]:
    """For each rule with conditions that can be judged outside it: a mover who tries to meet them."""
    rules = game.ruleset
    needs: dict[Place, list[Expression]] = {
        phase.place: [phase.when] for phase in rules.phases.values() if phase.when
    }
    for action in rules.actions.values():
        needs[action.place] = [each.test for each in action.conditions if _stands_alone(each.test)]
    needs |= {
        node.at.start: [node.test]
        for node in rules.walk()
        if isinstance(node, If) and _stands_alone(node.test)
    }
    aims: list[Aim] = []
    for index, site in enumerate(game.automaton.sites):
        wanted = site.kind in ("phase", "action", "branch") and len(aims) < _MOST and needs.get(site.place)
        if wanted:
            far = combined("sum", [distance(rules.components, test) for test in wanted])
            if guide := _guide(game, far, for_mover=True):
                aims.append(Aim(Policy(guide, minimise=True), site=index))
    return aims


def _stands_alone(test: Expression) -> bool:
    """Whether it reads no name that a choice or a step gives."""
    read, given = set[e.Local](), set[e.Local]()
    for node in test.walk():
        if isinstance(node, e.Read):
            read.add(node.local)
        elif isinstance(node, e.Definition):
            given.update(node.parameters)
        elif isinstance(node, e.Filter | e.Best | e.Each | e.Total):
            given.add(node.local)
    return read <= given


def _guide(game: Game, measure: Expression, for_mover: bool = False) -> Routine | None:
    """None if it is too large."""
    with contextlib.suppress(SpecError):
        return game.program.guide(measure, for_mover)
    return None


def guides_of(aims: Sequence[Aim]) -> list[Routine]:
    return [aim.policy.guide for aim in aims if aim.policy.guide]
