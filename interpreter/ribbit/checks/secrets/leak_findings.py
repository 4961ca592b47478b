"""A secret that shows where it should not, as a finding with two games that differ only in that secret."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence

from ribbit.automaton.machine import POINT, Rest, Slots
from ribbit.automaton.statements import Offer, walk
from ribbit.checks.results import Finding
from ribbit.engines.interface import Step
from ribbit.errors import Diagnostic, Place, RibbitError
from ribbit.game.compiled import CompiledRules
from ribbit.game.events import Fact, Moved, Transition
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.game.refusals import Refusal, refuse
from ribbit.game.state import State
from ribbit.phrases import in_a_row, seats_named
from ribbit.seats import seat_at
from ribbit.typed import expressions as e
from ribbit.typed.rules import Action

Blame = tuple[Diagnostic, str]  # with the rule
MOST_TRIES = 400  # moves of one action whose refusals are compared


def finding(game: Game, blame: Blame, one: Sequence[Step], other: Sequence[Step]) -> Finding:
    record, twin = (Record(game).extended(steps) for steps in (one, other))
    fault = blame[0].code != "secret-overheard"  # some games are meant to test the memory
    return Finding(*blame, fault, players=(game.players,), record=record, twin=twin)


def in_moves(one: State, other: State, seat_index: int) -> Blame | None:
    """The seat, from 0, is to move in both and cannot tell them apart."""
    for legal, illegal, games in ((one, other, ("first", "second")), (other, one, ("second", "first"))):
        allowed = set(map(str, illegal.moves(seat_at(seat_index))))
        for move in map(str, legal.moves(seat_at(seat_index))):
            if move not in allowed:
                secret = _secret(one.game, one.slots, other.slots, seat_index)
                message = (
                    f"Seat {seat_at(seat_index)}'s legal moves depend on {secret}, which it may not see: "
                    f"`{move}` is legal in the {games[0]} game, but not in the {games[1]}."
                )
                fix = "Allow the move either way and let its steps decide, or `reveal` the secret first."
                rule, place = _refusing(one.game, move, refuse(illegal, seat_at(seat_index), move))
                return Diagnostic("secret-in-moves", message, place, fix), rule
    return None


class Refusals:
    """Compares why moves are refused in two states with the same legal moves."""

    def __init__(self, game: Game) -> None:
        self._game, self._blamed = game, set[str]()
        actions = game.ruleset.actions
        self._prying = {name for name, each in actions.items() if any(_pries(c.things) for c in each.choices)}

    def leak(
        self, one: State, other: State, seat_index: int, marks: list[int], others: list[int]
    ) -> Blame | None:
        """The marks are of the conditions that refused something, as the moves of each state were listed."""
        game, sites = self._game, self._game.automaton.sites
        for verb in one.point.verbs if one.point else ():
            action = game.ruleset.actions[game.automaton.verbs[verb].name]
            own = [
                [at for at in each if sites[at].rule.split(".")[1] == action.name] for each in (marks, others)
            ]
            # If the same conditions refuse, only a choice among hidden things can make refusals differ.
            if action.name not in self._blamed and (
                own[0] != own[1] or (own[0] and action.name in self._prying)
            ):
                legal = set(map(str, one.moves(seat_at(seat_index))))
                tries = self._tries(
                    (one, other), seat_index, action, self._words(one, verb, seat_index), action.name, legal
                )
                for move, refusals in itertools.islice(tries, MOST_TRIES):
                    if str(refusals[0].error) != str(refusals[1].error):
                        self._blamed.add(action.name)
                        return self._blame(one, other, seat_index, action, move, refusals)
        return None

    def _words(self, state: State, verb: int, seat_index: int) -> list[list[str]]:
        """All that each choice could ever be."""
        assert state.point
        offers = [each for each in walk(state.point.offers) if isinstance(each, Offer) and each.verb == verb]
        return [
            list({
                self._game.name_of(kind, value, seat_index): None
                for offer in offers
                for value in range(max(offer.args[index].low, 0), offer.args[index].high + 1)
            })
            for index, kind in enumerate(self._game.automaton.verbs[verb].kinds)
        ]  # fmt: skip

    def _tries(
        self,
        states: Sequence[State],
        seat_index: int,
        action: Action,
        words: list[list[str]],
        move: str,
        legal: set[str],
    ) -> Iterator[tuple[str, list[Refusal]]]:
        """Ways to fill in an action, as far as it is not yet refused."""
        refusals: list[Refusal] = []
        with contextlib.suppress(RibbitError):
            refusals = [] if move in legal else [refuse(each, seat_at(seat_index), move) for each in states]
            yield from [(move, refusals)] if refusals else []
        for word in words[0] if words and not (refusals and all(each.cause for each in refusals)) else ():
            yield from self._tries(states, seat_index, action, words[1:], f"{move} {word}", legal)

    def _blame(
        self, one: State, other: State, seat_index: int, action: Action, move: str, refusals: list[Refusal]
    ) -> Blame:
        message = (
            f"Why `{move}` is refused depends on {_secret(one.game, one.slots, other.slots, seat_index)}, "
            f"which seat {seat_at(seat_index)} may not see: "
            f"`{refusals[0].cause}` refuses it in the first game, "
            f"and `{refusals[1].cause}` in the second."
        )
        order = [each.local.name for each in action.choices] + [each.name for each in action.conditions]
        earlier = min(
            refusals, key=lambda each: order.index(each.cause) if each.cause in order else len(order)
        )
        rule, place = _refusing(one.game, move, earlier)
        fix = "Put the conditions that all can judge first, or join them into one."
        return Diagnostic("secret-in-refusal", message, place, fix), rule


def _pries(things: e.Node) -> bool:
    """Whether it may read something that is hidden from the one who chooses."""
    for node in things.walk():
        if isinstance(node, e.ZoneOf | e.ValueOf):
            seen_by = (node.zone if isinstance(node, e.ZoneOf) else node.variable).seen_by
            if seen_by == "nobody" or (seen_by == "owner" and not isinstance(node.keys[0], e.Me)):
                return True
        elif isinstance(node, e.As):
            return True
    return False


def _refusing(game: Game, move: str, refusal: Refusal) -> tuple[str, Place]:
    action = game.rules.actions[move.split()[0]]
    for condition in action.conditions:
        if condition.name == refusal.cause:
            return condition.path, condition.tree.place
    return action.path, refusal.error.diagnostics[0].place or action.place


def in_asking(one: Transition, other: Transition, seat_index: int) -> Blame:
    game = one.game
    sites = game.automaton.sites
    assert one.before and one.after and other.before and other.after
    first, second = (
        [*each.marks, game.automaton.points[after[POINT]].site]
        for each, after in ((one, one.after), (other, other.after))
    )
    parting = next((pair for pair in zip(first, second, strict=False) if pair[0] != pair[1]), first[-1:])
    # The branch that one game took and the other did not; failing that, what the other skipped.
    site = sites[min(parting, key=lambda each: (sites[each].kind != "branch", each))]
    holding = (one.before, other.before) if one.before != other.before else (one.after, other.after)
    message = (
        f"Who is asked to move depends on {_secret(game, *holding, seat_index)}, "
        f"which seat {seat_at(seat_index)} may not see: next, {_asking(one)} in the first game, "
        f"but {_asking(other)} in the second."
    )
    fix = "Ask either way, with a way to decline; or show the secret first, with `reveal` or `say`."
    return Diagnostic("secret-in-asking", message, site.place, fix), site.rule


def in_hearing(one: Transition, other: Transition, seat_index: int, heard_of: Fact) -> Blame:
    game = one.game
    assert one.before and one.after and other.after
    rule = game.automaton.sites[game.automaton.points[one.before[POINT]].site]
    path, place = rule.rule, rule.place
    heard, fix = "the roll", "For a secret roll, `pick n in 1..6 at random` and at once `set` the secret."
    if isinstance(heard_of, Moved) and heard_of.verb is not None:
        action = game.rules.actions[game.automaton.verbs[heard_of.verb].name]
        path, place, heard = action.path, action.place, "the move"
        fix = "To keep it from the others, give the action `secret: true` or `secret: wholly`."
    message = (
        f"Seat {seat_at(seat_index)} may not see {_secret(game, one.after, other.after, seat_index)}, "
        f"but hears {heard} that decides it. {fix}"  # a note is shown without its help line
    )
    return Diagnostic("secret-overheard", message, place), path


def _asking(transition: Transition) -> str:
    assert transition.asked
    automaton, (like, seats) = transition.game.automaton, transition.asked
    point = automaton.points[like]
    where = f" in `{automaton.phases[point.phase]}`" if point.phase >= 0 else ""
    if point.rest is Rest.OVER:
        return "the game ends"
    if not seats:
        return f"chance falls{where}"
    who = f"{seats_named([*map(seat_at, seats)])} {'is' if len(seats) == 1 else 'are'}"
    return f"{who} asked to {in_a_row((f'`{automaton.verbs[v].name}`' for v in point.verbs), 'or')}{where}"


def _secret(game: CompiledRules, one: Slots, other: Slots, seat_index: int) -> str:
    """What the two states differ in."""
    secrets, names = game.secrets, []
    hidden = [(secrets.piles[pile], secrets.zones[pile]) for pile in secrets.hidden_piles(seat_index)]
    for slot, (name, key) in [
        *hidden,
        *((at, secrets.variables[at]) for at in secrets.hidden_values(seat_index)),
    ]:
        if one[slot] != other[slot]:
            components = game.ruleset.components
            owner = (components.zones.get(name) or components.variables[name]).owner(key)
            names.append(f"seat {owner}'s `{name}`" if owner else f"`{name}`")
    return (
        f"what is in {in_a_row(dict.fromkeys(names), 'or')}" if names else "an earlier secret choice or draw"
    )
