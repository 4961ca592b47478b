"""A secret that shows where it should not, as a finding with two games that differ only in that secret."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from ribbit.automaton.expr import members
from ribbit.automaton.machine import POINT, Slots
from ribbit.checks.onlooker import Transition, differing
from ribbit.checks.results import Finding
from ribbit.compiler.scope import Scope
from ribbit.compiler.selections import select
from ribbit.engines.interface import Step
from ribbit.errors import Diagnostic, Place, RibbitError
from ribbit.game import secrets
from ribbit.game.game import Game
from ribbit.game.reasons import Answer, Inspector
from ribbit.game.record import Record
from ribbit.game.refusals import Refusal, refuse
from ribbit.game.state import State
from ribbit.phrases import in_a_row, seats_named
from ribbit.syntax.rules import Action, Choosing

Blame = tuple[Diagnostic, str]  # with the rule
MOST_TRIES = 200  # moves of one action whose refusals are compared


def finding(game: Game, blame: Blame, one: Sequence[Step], other: Sequence[Step]) -> Finding:
    record, twin = (Record(game).extended(steps) for steps in (one, other))
    fault = blame[0].code != "secret-overheard"  # some games are meant to test the memory
    return Finding(*blame, fault, players=(game.players,), record=record, twin=twin)


def in_moves(one: State, other: State, seat: int) -> Blame | None:
    """The seat, from 0, is to move in both and cannot tell them apart."""
    for legal, illegal, games in ((one, other, ("first", "second")), (other, one, ("second", "first"))):
        allowed = set(map(str, illegal.moves(seat + 1)))
        for move in map(str, legal.moves(seat + 1)):
            if move not in allowed:
                secret = _secret(one.game, one.slots, other.slots, seat)
                message = (
                    f"Seat {seat + 1}'s legal moves depend on {secret}, which it may not see: "
                    f"`{move}` is legal in the {games[0]} game, but not in the {games[1]}."
                )
                fix = "Allow the move either way and let its steps decide, or `reveal` the secret first."
                rule, place = _refusing(one.game, move, refuse(illegal, seat + 1, move))
                return Diagnostic("secret-in-moves", message, place, fix), rule
    return None


def in_refusals(one: State, other: State, seat: int, actions: Sequence[Action]) -> Blame | None:
    """As `in_moves`, where the legal moves are the same."""
    legal = set(map(str, one.moves(seat + 1)))
    for action, state in itertools.product(actions, (one, other)):
        scope = state.game.program.scope(action.path, seat)
        tries = _tries(Inspector(state.game, state.slots), scope, seat, action.name, action.choices)
        for move in itertools.islice((move for move in tries if move not in legal), MOST_TRIES):
            refusals = [refuse(each, seat + 1, move) for each in (one, other)]
            if str(refusals[0].error) != str(refusals[1].error):
                message = (
                    f"Why `{move}` is refused depends on {_secret(one.game, one.slots, other.slots, seat)}, "
                    f"which seat {seat + 1} may not see: `{refusals[0].cause}` refuses it in the first game, "
                    f"and `{refusals[1].cause}` in the second."
                )
                order = [each.name for each in action.choices] + [each.name for each in action.conditions]
                earlier = min(
                    refusals, key=lambda each: order.index(each.cause) if each.cause else len(order)
                )
                rule, place = _refusing(one.game, move, earlier)
                fix = "Put the conditions that all can judge first, or join them into one."
                return Diagnostic("secret-in-refusal", message, place, fix), rule
    return None


def _tries(
    inspector: Inspector, scope: Scope, seat: int, move: str, left: Sequence[Choosing]
) -> Iterator[str]:
    """Every way to fill in an action's choices, whatever its conditions say."""
    if all(choice.optional for choice in left):
        yield move
    if left:
        try:
            among = inspector.ask(scope, lambda scope: select(scope, left[0].tree))
        except RibbitError:  # a condition keeps play from getting to this choice
            return
        for each in members(among.value):
            inner = scope.bind(left[0].name, Answer(among.kind, False, each, False).known)
            word = inspector.game.things.name(among.kind, each, seat)
            yield from _tries(inspector, inner, seat, f"{move} {word}", left[1:])


def _refusing(game: Game, move: str, refusal: Refusal) -> tuple[str, Place]:
    action = game.rules.actions[move.split()[0]]
    for condition in action.conditions:
        if condition.name == refusal.cause:
            return condition.path, condition.tree.place
    return action.path, refusal.error.diagnostics[0].place or action.place


def in_asking(one: Transition, other: Transition, seat: int) -> Blame:
    game = one.game
    sites = game.automaton.sites
    first, second = ([*each.marks, game.automaton.points[each.after[POINT]].site] for each in (one, other))
    parting = next((pair for pair in zip(first, second, strict=False) if pair[0] != pair[1]), first[-1:])
    # The branch that one game took and the other did not; failing that, what the other skipped.
    site = sites[min(parting, key=lambda each: (sites[each].kind != "branch", each))]
    message = (
        f"Who is asked to move depends on {_secret(game, *differing(one, other), seat)}, "
        f"which seat {seat + 1} may not see: next, {_asking(one)} in the first game, "
        f"but {_asking(other)} in the second."
    )
    fix = "Ask either way, with a way to decline; or show the secret first, with `reveal` or `say`."
    return Diagnostic("secret-in-asking", message, site.place, fix), site.rule


def in_hearing(one: Transition, other: Transition, seat: int, part: int) -> Blame:
    game = one.game
    rule = game.automaton.sites[game.automaton.points[one.before[POINT]].site]
    path, place = rule.rule, rule.place
    heard, fix = "the roll", "For a secret roll, `pick n in 1..6 at random` and at once `set` the secret."
    if not one.by_chance:
        action = game.rules.actions[game.automaton.verbs[one.step[part][0]].name]
        path, place, heard = action.path, action.place, "the move"
        fix = "To keep it from the others, make it a choice of one action, with `secret: true`."
    message = (
        f"Seat {seat + 1} may not see {_secret(game, one.after, other.after, seat)}, "
        f"but hears {heard} that decides it. {fix}"  # a note is shown without its help line
    )
    return Diagnostic("secret-overheard", message, place), path


def _asking(transition: Transition) -> str:
    assert transition.asked
    seats, verbs = transition.asked
    if not seats:
        return "chance falls"
    who = f"{seats_named([seat + 1 for seat in seats])} {'is' if len(seats) == 1 else 'are'}"
    return f"{who} asked to {in_a_row((f'`{transition.game.automaton.verbs[v].name}`' for v in verbs), 'or')}"


def _secret(game: Game, one: Slots, other: Slots, seat: int) -> str:
    """What the two states differ in."""
    things, names = game.things, []
    for pile in secrets.hidden_piles(things, seat):
        zone, owner = things.pile_owner(pile)
        if zone and one[things.piles.base + pile] != other[things.piles.base + pile]:
            names.append(f"seat {owner + 1}'s `{zone.name}`" if zone.each else f"`{zone.name}`")
    hidden = secrets.hidden_values(things, seat)
    for variable in things.variables.values():
        for owner, slot in enumerate(range(variable.cells.base, variable.cells.base + variable.cells.size)):
            if slot in hidden and one[slot] != other[slot]:
                names.append(
                    f"seat {owner + 1}'s `{variable.name}`" if variable.each else f"`{variable.name}`"
                )
    return f"what is in {in_a_row(names, 'or')}" if names else "a hidden card"
