"""All the searching that `check` does for one number of players."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import replace

from ribbit.automaton import build
from ribbit.automaton.machine import Rest, Routine
from ribbit.automaton.statements import ForEach, Return, Statement
from ribbit.checks.budget import Means, Meter
from ribbit.checks.proving import Proof
from ribbit.checks.reading import intent
from ribbit.checks.results import Finding, Searched
from ribbit.checks.searching import steering
from ribbit.checks.searching.explorer import Explorer, search_breadth_first
from ribbit.checks.searching.sampling import Sampler
from ribbit.checks.searching.shrinking import find_early_loop, shrink
from ribbit.checks.searching.walks import Walk
from ribbit.checks.secrets.leak_search import LeakSearch, holding_a_secret
from ribbit.engines.interface import Engine, SearchedGraph, Step, Watch
from ribbit.errors import MoveError, RuleFault
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.proofs.problem import LOOP, TRAP, Case

SCORE, _SECRET = "score", "secret"
_MOST_POINTS = 32  # that are each watched for, to look for secrets round them
ALL_PAIRS = 20_000  # transitions, up to which every two states are compared
_PAIRS_SHARE = 0.15
_PAIRED_GAMES = 60
_SURE_SAMPLING = 0.2  # of the time, even if the search has overrun, as it does on a busy machine


class Inquiry:
    def __init__(self, game: Game, start: Record | None = None) -> None:
        self.game, self.proof = game, Proof(game, start)
        self.watches: dict[str | int, Watch] = {}  # by rule, or by the point that is watched for
        self.aims = steering.to_win(game)
        self.found: dict[Case, Walk] = {}
        self.marked: set[int] = set()
        self.effort = Searched(game.players)
        self.leaks: list[Finding] = []
        self.sampled_pairs = 0  # of games that differ only in a secret
        self.secrets_kept = ""  # why no secret can leak, if that has been shown
        self._plan_rules()
        self._plan_secrets()
        self.ties = {f"tie.{at}": tie for at, tie in enumerate(intent.ties(game.ruleset))}
        for name, (ending, flag, _) in self.ties.items():
            number = game.automaton.endings.index(ending.name)
            over = frozenset(
                at for at in self._points(Rest.OVER) if game.automaton.points[at].ending == number
            )
            self.watches[name] = Watch(game.program.guide(flag), points=over)

    @property
    def routines(self) -> list[Routine]:
        return [*(watch.routine for watch in self.watches.values()), *steering.guides_of(self.aims)]

    @property
    def whole(self) -> bool:
        """Every state was seen. A breakdown hides what lies behind it, so then nothing counts as proved."""
        return self.effort.complete and not self.all_of("fault")

    @property
    def saw_a_secret(self) -> bool:
        return _SECRET in self.watches and self.case(_SECRET) in self.found

    @property
    def hides_something(self) -> bool:
        return _SECRET in self.watches

    def rules_out(self, cases: Iterable[Case]) -> bool:
        """By induction. As with a search, nothing counts as proved once a breakdown is known."""
        return not self.all_of("fault") and all(case in self.proof.ruled_out for case in cases)

    def all_of(self, kind: str) -> list[tuple[int, Walk]]:
        """The shortest first."""
        walks = [(case.which, walk) for case, walk in self.found.items() if case.kind == kind]
        return sorted(walks, key=lambda pair: pair[1].length)

    def case(self, name: str | int, failed: bool = False) -> Case:
        return Case("failed-watch" if failed else "watch", list(self.watches).index(name))

    def _plan_rules(self) -> None:
        game, rules = self.game, self.game.ruleset
        for index, ending in enumerate(rules.endings.values()):
            self.aims += steering.toward(game, ending.when, case=Case("ending", index)) if ending.when else []
        for goal in rules.goals.values():
            self.watches[goal.path] = Watch(game.goals[goal.name])
            self.aims += steering.toward(game, goal.value, case=self.case(goal.path))
        self.aims += steering.to_extremes(game) + steering.to_rules(game)
        for invariant in rules.invariants.values():
            self.watches[invariant.path] = Watch(game.invariants[invariant.name], wanted=False)
            self.aims += steering.toward(game, invariant.value, False, self.case(invariant.path))
        if game.automaton.score:
            scoring = _score_everyone(game.automaton.score, game.players)
            self.watches[SCORE] = Watch(scoring, points=frozenset(self._points(Rest.OVER)))

    def _plan_secrets(self) -> None:
        if (holding := holding_a_secret(self.game)) is None:
            self.secrets_kept = "nothing in this game is hidden"
            return
        self.watches[_SECRET] = Watch(holding)
        anywhere = Routine([Return(build.TRUE)])
        for point in self._points(Rest.CHOICE)[:_MOST_POINTS]:
            self.watches[point] = Watch(anywhere, points=frozenset([point]))

    def _points(self, rest: Rest) -> list[int]:
        return [index for index, point in enumerate(self.game.automaton.points) if point.rest is rest]

    def run(
        self,
        engine: Engine,
        start: Record | None,
        means: Means,
        meter: Meter,
        known: set[object],
        sampling: float = math.inf,
        look: Callable[[], object] = lambda: None,
    ) -> None:
        """Faults that are `known` from fewer players are not shrunk again; this adds its own.

        Sampling stops after `sampling` seconds. `look` is called when what is found is fit to be shown.
        """
        began, sure = time.monotonic(), meter.seconds * _SURE_SAMPLING
        explorer = Explorer(self.game, engine, list(self.watches.values()), start, means)
        explorer.found, explorer.marked = self.found, self.marked
        graph = search_breadth_first(explorer, meter, cycles=True)
        known |= {LOOP} & set(explorer.found)
        self.effort = explorer.effort

        def new_faults() -> dict[object, Case]:
            faults = {self._identity(case): case for case in explorer.found if self._is_fault(case)}
            return {key: case for key, case in faults.items() if key not in known}

        def show_faults() -> None:
            if faults := new_faults():
                shrink(explorer, self.aims, list(faults.values()))
                known.update(faults)

        def between_games() -> bool:
            if self.proof.asked:
                self.take_solved_games()
                show_faults()
                look()
            return False

        if not graph.complete:
            meter = meter.at_most(sampling - (time.monotonic() - began)).at_least(sure)
            share = meter.share(1 if self.secrets_kept else 1 - _PAIRS_SHARE)
            Sampler(explorer, self.aims, pockets=True).run(share, between_games)
            for example in () if start else self.game.rules.examples.values():
                if not (example.given or example.at):
                    self._take_example(explorer, [move.text for move in example.moves])
        self.effort = explorer.effort
        if not self.secrets_kept:
            self._look_for_leaks(explorer, graph, meter)
        if not graph.complete and LOOP not in known and not self.all_of("fault"):
            find_early_loop(explorer)
        known |= {LOOP} & set(explorer.found)
        self.take_solved_games()
        show_faults()
        self.found = {case: walk.settled() for case, walk in explorer.found.items()}
        self.effort = replace(self.effort, seconds=time.monotonic() - began)

    def _take_example(self, explorer: Explorer, moves: list[str]) -> None:
        """As far as its moves are legal here, it is a real game, which may reach what no sample did."""
        game, walker, steps, marks = self.game, explorer.walker, list[Step](), list[int]()
        wanted = [Case("ending", index) for index in range(len(game.automaton.endings))]
        wanted += [self.case(goal.path) for goal in game.ruleset.goals.values()]
        with contextlib.suppress(MoveError, RuleFault):
            state = game.start()
            for move in moves:
                steps.append(tuple(each.choice for each in state.read(move)))
                walker.listing(state.slots, marks)
                walker.follow(state.slots, steps[-1], marks)
                state = state.step(steps[-1])
                for case in wanted:
                    if case not in self.found and explorer.shows(case, state.slots):
                        self.found[case] = Walk.of(steps[:], state.slots)
        self.marked.update(marks)

    def take_solved_games(self) -> None:
        for case, walk in self.proof.take_found():
            if case.kind == "mark":
                self.marked.add(case.which)
            elif case not in self.found or walk.length < self.found[case].length:
                self.found[case] = walk

    def _look_for_leaks(self, explorer: Explorer, graph: SearchedGraph, meter: Meter) -> None:
        # From a later position, the lookalikes that an earlier deal would have made are not in the graph.
        whole, search = self.whole and not explorer.origin.length, LeakSearch(explorer)
        if whole and not self.saw_a_secret:
            self.secrets_kept = "no secret outlasts the move that makes it"
            return
        if whole and graph.transitions <= ALL_PAIRS and search.compare_all(graph, meter.share(0.8)):
            self.secrets_kept = "all games that differ only in a secret were compared"
        else:
            points = [self.case(name) for name in self.watches if isinstance(name, int)]
            search.compare_some(
                [explorer.found[at] for at in points if at in explorer.found], meter, _PAIRED_GAMES
            )
        self.leaks, self.sampled_pairs = search.findings, search.pairs

    def _is_fault(self, case: Case) -> bool:
        if case.kind in ("watch", "failed-watch"):
            name = list(self.watches)[case.which]
            return name == SCORE or not self.watches[name].wanted
        return case.kind in ("dead-end", "fault") or case == TRAP

    def _identity(self, case: Case) -> object:
        """The same for the same fault with any number of players."""
        automaton = self.game.automaton
        if case.kind in ("dead-end", "fault"):
            site = automaton.sites[case.which if case.kind == "fault" else automaton.points[case.which].site]
            return case.kind, site.kind, site.rule, site.place
        return case


def _score_everyone(score: Routine, players: int) -> Routine:
    """Never true, so a Watch on it only sees where a score cannot be worked out."""
    assert score.seat
    work: list[Statement] = [statement for statement in score.body if not isinstance(statement, Return)]
    return Routine([ForEach(score.seat, build.below(build.number(players)), work), Return(build.FALSE)])
