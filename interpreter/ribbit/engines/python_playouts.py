"""Playouts on the evaluator. native/runtime/playouts.c draws the same random numbers in the same order."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator

from ribbit.automaton.machine import POINT, WINNERS, Choice, Rest, Routine, Slots
from ribbit.engines.interface import Keep, Plan, Played, Sighting, Step, Stop, Tally, Watched
from ribbit.engines.jobs import heed
from ribbit.engines.rng import Rng, threshold
from ribbit.engines.walker import Listing, Walker

# What a guided seat makes of a move that faults, that wins or loses, or after which the guide fails.
_FAULT, _WIN, _LOSS, _UNKNOWN = 2**63 - 1, 2**63 - 2, 1 - 2**63, -(2**63)
_KEEPING: dict[Keep, Callable[[int, int], int]] = {
    Keep.FIRST: lambda old, new: old,
    Keep.LAST: lambda old, new: new,
    Keep.LARGEST: max,
    Keep.SMALLEST: min,
    Keep.SUM: operator.add,
}


def pick_verb_first(choices: list[Choice], below: Callable[[int], int]) -> int:
    """The index of a choice. `below` draws a whole number under its argument."""
    verbs = sorted({choice[0] for choice in choices})
    verb = verbs[below(len(verbs))]
    indices = [index for index, choice in enumerate(choices) if choice[0] == verb]
    return indices[below(len(indices))]


class Playout:
    """One game of a plan. `state` and `tally` follow it as `steps()` is read."""

    def __init__(self, walker: Walker, plan: Plan, game: int) -> None:
        self._walker = walker
        self._plan = plan
        self._game = game
        self._rng = Rng(plan.seed, game)
        self._marks: list[int] = []
        self._readings: list[int | None] = [None] * len(plan.gauges)
        self.tally = Tally(games=1, watched=[Watched() for _ in plan.watches])
        self.state = plan.starts[plan.origin(game)] if plan.starts else walker.start(self._marks)

    def steps(self) -> Iterator[Step]:
        tally = self.tally
        while listing := self._moves():
            chance = self._walker.automaton.points[self.state[POINT]].rest is Rest.CHANCE
            step = self._pick(listing, chance)
            if not tally.steps and (opening := self._plan.opening):
                place = listing.seats.index(opening[0])
                step = (*step[:place], listing.offers[place][opening[1]][0], *step[place + 1 :])
            self.state = self._walker.follow(self.state, step, self._marks)
            tally.steps += 1
            if not chance:
                tally.moves += 1
                tally.decisions += len(step)
                tally.forced += sum(len(offers) == 1 for offers in listing.offers)
            tally.marks.update(self._marks)
            self._marks.clear()
            yield step
        tally.marks.update(self._marks)

    @property
    def here(self) -> Sighting:
        return Sighting(self.tally.steps, self._game)

    def _moves(self) -> Listing | None:
        """The moves to pick from, or None, with the reason in the tally, if the game ends here."""
        points, at, tally = self._walker.automaton.points, self.state[POINT], self.tally
        if at >= len(points):
            self._break(tally.faults, at - len(points))
            return None
        self._watch()
        self._read()
        if points[at].rest is Rest.OVER:
            self._finish(points[at].ending)
        elif points[at].rest is Rest.STUCK:
            self._break(tally.dead_ends, at)
        elif tally.stop is Stop.FOUND:
            pass
        elif tally.steps >= self._plan.max_steps:
            tally.cut_off = 1
            tally.cut_off_games.append(self._game)
            tally.all_cut_off += [self._game] * self._plan.lists_games
        elif (listing := self._walker.listing(self.state, self._marks)).fault >= 0:
            self._break(tally.faults, listing.fault)
        elif listing.dead_end:
            self._break(tally.dead_ends, at)
        else:
            return listing
        return None

    def _break(self, findings: dict[int, Sighting], key: int) -> None:
        findings[key] = self.here
        self.tally.broken = 1

    def _finish(self, ending: int) -> None:
        automaton, tally = self._walker.automaton, self.tally
        scores = []
        if self._plan.scores and automaton.score:
            for seat in range(automaton.players):
                score, site = self._walker.run(automaton.score, self.state, seat)
                if site >= 0:
                    self._break(tally.faults, site)
                    return
                scores.append(score)
        for seat, score in enumerate(scores):
            tally.score_sums[seat] = score
            tally.score_squares[seat] = score * score
        tally.outcomes[ending, self.state[WINNERS]] = 1
        tally.lengths[tally.moves] = tally.step_lengths[tally.steps] = 1
        tally.endings[ending] = self.here
        winners = self.state[WINNERS]
        tally.readings.update((which, reading, winners) for which, reading in enumerate(self._readings))
        if self._plan.lists_games:
            tally.played.append(
                Played(self._game, ending, winners, tally.moves, tuple(scores), tuple(self._readings))
            )

    def _read(self) -> None:
        for which, (gauge, old) in enumerate(zip(self._plan.gauges, self._readings, strict=True)):
            if self.state[POINT] not in gauge.points or (old is not None and gauge.keep is Keep.FIRST):
                continue
            wanted, site = self._walker.run(gauge.when, self.state, 0) if gauge.when else (1, -1)
            if wanted:
                new, site = self._walker.run(gauge.routine, self.state, 0)
                self._readings[which] = new if old is None else _KEEPING[gauge.keep](old, new)
            if site >= 0:
                self.tally.misread[which] = min(site, self.tally.misread.get(which, site))

    def _watch(self) -> None:
        watched = self.tally.watched
        for which, watch in enumerate(self._plan.watches):
            seen = watched[which]
            if seen.found is None:
                found, site = self._walker.look(watch, self.state)
                if found:
                    watched[which] = Watched(self.here, seen.failed, seen.site)
                    if watch.stop:
                        self.tally.stop = Stop.FOUND
                elif site >= 0 and seen.failed is None:
                    watched[which] = Watched(None, self.here, site)

    def _pick(self, listing: Listing, chance: bool) -> Step:
        policy, rng = self._plan.policy, self._rng
        picks = []
        for seat, offers in zip(listing.seats, listing.offers, strict=True):
            if chance:
                index = rng.weighted([weight for _, weight in offers])
            elif policy.verb_first >> seat & 1:
                index = pick_verb_first([choice for choice, _ in offers], rng.below)
            elif policy.verb_weights:
                index = rng.weighted([policy.verb_weights[choice[0]] for choice, _ in offers])
            else:
                index = rng.below(len(offers))
            picks.append(offers[index][0])
        guide = policy.guide
        if guide and (not chance or (policy.steer_chance and guide.seat is None)):
            for place, (seat, offers) in enumerate(zip(listing.seats, listing.offers, strict=True)):
                if len(offers) == 1 or rng.happens(threshold(policy.noise)):
                    continue
                best, ties = _UNKNOWN, 0
                for choice, _ in offers:
                    heed()
                    after = self._walker.follow(self.state, (*picks[:place], choice, *picks[place + 1 :]))
                    worth = self._worth(guide, after, seat)
                    if worth > best:
                        best, ties = worth, 0
                    if worth == best:
                        ties += 1
                        if rng.below(ties) == 0:
                            picks[place] = choice
        return tuple(picks)

    def _worth(self, guide: Routine, state: Slots, seat: int) -> int:
        points = self._walker.automaton.points
        if state[POINT] >= len(points):
            return _FAULT
        if guide.seat is not None and points[state[POINT]].rest is Rest.OVER and state[WINNERS]:
            return _WIN if state[WINNERS] >> seat & 1 else _LOSS
        value, site = self._walker.run(guide, state, seat)
        if site >= 0:
            return _UNKNOWN
        return -value if self._plan.policy.minimise else value
