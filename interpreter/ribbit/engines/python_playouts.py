"""Playouts on the evaluator. native/runtime/playouts.c draws the same random numbers in the same order."""

from __future__ import annotations

from collections.abc import Iterator

from ribbit.automaton.machine import POINT, WINNERS, Rest, Routine, Slots
from ribbit.engines.interface import Plan, Sighting, Step, Stop, Tally, Watched
from ribbit.engines.jobs import heed
from ribbit.engines.rng import Rng, threshold
from ribbit.engines.walker import Listing, Walker

# What a guided seat makes of a move that faults, that wins or loses, or after which the guide fails.
_FAULT, _WIN, _LOSS, _UNKNOWN = 2**63 - 1, 2**63 - 2, 1 - 2**63, -(2**63)


class Playout:
    """One game of a plan. `state` and `tally` follow it as `steps()` is read."""

    def __init__(self, walker: Walker, plan: Plan, game: int) -> None:
        self._walker = walker
        self._plan = plan
        self._game = game
        self._rng = Rng(plan.seed, game)
        self._marks: list[int] = []
        self.tally = Tally(games=1, watched=[Watched() for _ in plan.watches])
        self.state = plan.starts[plan.origin(game)] if plan.starts else walker.start(self._marks)

    def steps(self) -> Iterator[Step]:
        tally = self.tally
        while listing := self._moves():
            chance = self._walker.automaton.points[self.state[POINT]].rest is Rest.CHANCE
            step = self._pick(listing, chance)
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
        if points[at].rest is Rest.OVER:
            self._finish(points[at].ending)
        elif points[at].rest is Rest.STUCK:
            self._break(tally.dead_ends, at)
        elif tally.stop is Stop.FOUND:
            pass
        elif tally.steps >= self._plan.max_steps:
            tally.cut_off = 1
            tally.cut_off_games.append(self._game)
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
        for offers in listing.offers:
            if chance:
                index = rng.weighted([weight for _, weight in offers])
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
