"""Information-set Monte Carlo tree search, on the evaluator. tree.c does the same, number for number.

Each iteration starts from one guess at the secrets. A node stands for what one seat can see, so a seat
chooses alike in states that it cannot tell apart, and seats that move at once choose separately. Past the
first new node the game is played out. All sums are whole numbers, so that every machine agrees.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ribbit.automaton.expr import members
from ribbit.automaton.machine import POINT, WINNERS, Choice, Rest, Routine, Slots
from ribbit.engines.rng import Rng, threshold
from ribbit.engines.walker import Listing, Walker
from ribbit.game.game import Game
from ribbit.game.sight import Sight

WIN = 1 << 16  # what a game is worth to a seat runs from 0 to this
EVEN = WIN // 2
LARGEST = 1 << 24  # progress and scores are clipped to this, so that sums fit 64 bits
NODES = 1 << 18  # a tree stops growing at this many nodes,
BRANCHES = 1 << 21  # or this many moves in them


@dataclass(frozen=True)
class SeenSlots:
    """What tells one node from another: as much of a seat's Sight as is the same at every point.

    Hidden cards are only counted here, whatever their backs.
    """

    plain: tuple[int, ...]  # slots that are seen whole
    piles: tuple[int, ...]  # sets of hidden cards
    cards: tuple[int, ...]  # slots that hold a card of which there may be copies,
    card_sets: tuple[int, ...]  # or several
    faces: tuple[int, ...]  # by card

    @staticmethod
    def of(game: Game, seat_index: int) -> SeenSlots:
        sight, secrets, slots = Sight.of(game, seat_index), game.secrets, game.automaton.slots
        seen = {*sight.plain, *(at for each in sight.temporaries for at in each)}
        for point in secrets.flow.points if secrets.any else ():
            seen -= {*point.chosen, *point.unseen}
        seen |= {POINT} if len(sight.open_points) == len(sight.asked) else set()
        copied = sorted(at for at in seen if slots[at].kind == "card" and secrets.has_copies)
        return SeenSlots(
            tuple(sorted(seen.difference(copied))),
            sight.piles,
            tuple(at for at in copied if not slots[at].is_set),
            tuple(at for at in copied if slots[at].is_set),
            tuple(secrets.faces),
        )

    def seen(self, state: Slots) -> tuple[object, ...]:
        return (
            *[state[at] for at in self.plain],
            *[state[at].bit_count() for at in self.piles],
            *[self.faces[state[at]] if state[at] >= 0 else None for at in self.cards],
            *[tuple(sorted(self.faces[card] for card in members(state[at]))) for at in self.card_sets],
        )


@dataclass(frozen=True)
class Tuning:
    horizon: int  # steps of a playout
    depth: int = 128  # steps within the tree, where play may go round in circles
    explore: int = 2 * WIN // 5  # the pull of moves that have been tried little
    noise: int = threshold(0.1)  # the share of a playout's moves, and of moves made at once, that are random
    haste: int = 16  # how far each step draws a result towards EVEN, in parts of WIN; so wins are not put off


class _Node:
    def __init__(self, moves: int) -> None:
        self.visits, self.worths = [0] * moves, [0] * moves


class _Scale:
    """Turns leads in some measure, whatever its units, into worths: the usual size of a lead is learnt."""

    def __init__(self) -> None:
        self._total = self._count = 0

    def worths(self, each: list[int]) -> list[int]:
        leads = [len(each) * own - sum(each) for own in each] if len(each) > 1 else each
        self._total += sum(map(abs, leads))
        self._count += len(leads)
        usual = 32 * self._total // self._count + 1  # twice the mean, in sixteenths
        sizes = [EVEN * 16 * abs(lead) // (16 * abs(lead) + usual) for lead in leads]
        return [EVEN + size if lead > 0 else EVEN - size for lead, size in zip(leads, sizes, strict=True)]


class PythonTree:
    def __init__(
        self,
        walker: Walker,
        outlooks: Sequence[SeenSlots],
        tuning: Tuning,
        guesses: Sequence[Slots],
        seed: int,
    ) -> None:
        self._walker, self._outlooks, self._tuning, self._guesses = walker, outlooks, tuning, guesses
        self._automaton = walker.automaton
        self._rng = Rng(seed, 0)
        self._nodes: dict[tuple[object, ...], _Node] = {}
        self._branches = self._iterations = 0
        self._by_progress, self._by_score = _Scale(), _Scale()

    def grow(self, iterations: int) -> None:
        for _ in range(iterations):
            self._iterate(self._guesses[self._iterations % len(self._guesses)])
            self._iterations += 1

    def visits(self, seat_index: int) -> list[int]:
        """How often each of this seat's first moves was tried."""
        listing = self._walker.listing(self._guesses[0])
        return self._nodes[self._key(self._guesses[0], listing, listing.seats.index(seat_index))].visits

    def _iterate(self, start: Slots) -> None:
        tuning, state, steps = self._tuning, start, 0
        in_tree, limit = True, tuning.depth + tuning.horizon
        path: list[tuple[int, _Node, int]] = []
        while (listing := self._walker.listing(state)).size and steps < limit:
            if self._automaton.points[state[POINT]].rest is Rest.CHANCE:
                picks = [self._rng.weighted(listing.weights())]
            else:
                blind = [self._rng.below(len(offers)) for offers in listing.offers]
                picks, known = list(blind), True
                for place, seat_index in enumerate(listing.seats):
                    if len(listing.offers[place]) == 1:
                        continue
                    node = self._node(state, listing, place) if in_tree else None
                    if node is None or not any(node.visits):
                        picks[place], known = self._guided(state, listing, blind, place), False
                    elif len(blind) == 1 or not self._rng.happens(tuning.noise):
                        picks[place] = self._promising(node, blind[place])
                    if node:
                        node.visits[picks[place]] += 1  # a loss until it is known, which breaks circles
                        path.append((seat_index, node, picks[place]))
                if in_tree and not known:
                    in_tree, limit = False, steps + 1 + tuning.horizon
            state = self._walker.follow(state, _step(listing, picks))
            steps += 1
            in_tree &= steps < tuning.depth
        worths = self._guessed(start, state) if listing.size else self._ended(state)
        kept = max(WIN - tuning.haste * steps, EVEN)
        for seat_index, node, pick in path:
            node.worths[pick] += (worths[seat_index] * kept + EVEN * (WIN - kept)) // WIN

    def _key(self, state: Slots, listing: Listing, place: int) -> tuple[object, ...]:
        seat_index = listing.seats[place]
        return (
            seat_index,
            self._outlooks[seat_index].seen(state),
            *[choice[0] for choice, _ in listing.offers[place]],
        )

    def _node(self, state: Slots, listing: Listing, place: int) -> _Node | None:
        key, moves = self._key(state, listing, place), len(listing.offers[place])
        if key not in self._nodes and len(self._nodes) < NODES and self._branches + moves <= BRANCHES:
            self._nodes[key] = _Node(moves)
            self._branches += moves
        return self._nodes.get(key)

    def _promising(self, node: _Node, first: int) -> int:
        """An untried move counts as average. Ties go to the next move from `first`."""
        moves, visits = len(node.visits), sum(node.visits)
        average = sum(node.worths) // visits
        pull = self._tuning.explore * math.isqrt((visits << 16) // moves) >> 8

        def promise(pick: int) -> int:
            tried = node.visits[pick]
            return (node.worths[pick] + average + pull) // (tried + 1)

        return max(((first + turn) % moves for turn in range(moves)), key=promise)

    def _guided(self, state: Slots, listing: Listing, blind: list[int], place: int) -> int:
        """The move after which a seat's progress is highest, if the others make their `blind` ones."""
        progress, seat_index, moves = (
            self._automaton.progress,
            listing.seats[place],
            len(listing.offers[place]),
        )
        if progress is None or self._rng.happens(self._tuning.noise):
            return blind[place]

        def promise(pick: int) -> int:
            after = self._walker.follow(state, _step(listing, [*blind[:place], pick, *blind[place + 1 :]]))
            if after[POINT] >= len(self._automaton.points):
                return -LARGEST - 1
            if self._automaton.points[after[POINT]].rest is Rest.OVER and after[WINNERS]:
                return LARGEST + 1 if after[WINNERS] >> seat_index & 1 else -LARGEST - 1
            return self._measure(progress, after, seat_index)

        return max(((blind[place] + turn) % moves for turn in range(moves)), key=promise)

    def _measure(self, routine: Routine, state: Slots, seat_index: int) -> int:
        return min(max(self._walker.run(routine, state, seat_index)[0], -LARGEST), LARGEST)

    def _measures(self, routine: Routine, state: Slots) -> list[int]:
        return [self._measure(routine, state, seat_index) for seat_index in range(self._automaton.players)]

    def _guessed(self, start: Slots, state: Slots) -> list[int]:
        """A game that was cut off is judged by the ground that each seat has gained."""
        if (progress := self._automaton.progress) is None:
            return [EVEN] * self._automaton.players
        pairs = zip(self._measures(progress, state), self._measures(progress, start), strict=True)
        return self._by_progress.worths([now - then for now, then in pairs])

    def _ended(self, state: Slots) -> list[int]:
        """Scores count if they add up to 0, as stakes do, or if nobody won. A breakdown is a draw."""
        automaton, winners = self._automaton, state[WINNERS]
        over = state[POINT] < len(automaton.points) and automaton.points[state[POINT]].rest is Rest.OVER
        scores = self._measures(automaton.score, state) if over and automaton.score else []
        if any(scores) and not (winners and sum(scores)):
            return self._by_score.worths(scores)
        if not over or not winners:
            return [EVEN] * automaton.players
        return [
            (winners >> seat_index & 1) * (EVEN + EVEN // winners.bit_count())
            for seat_index in range(automaton.players)
        ]


def _step(listing: Listing, picks: Sequence[int]) -> tuple[Choice, ...]:
    return tuple(offers[pick][0] for offers, pick in zip(listing.offers, picks, strict=True))
