"""A game at the designer's table. Only its moves are kept, so it goes on under whatever the rules become."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from ribbit.bots import make_bot
from ribbit.display.story import Passage
from ribbit.errors import Diagnostic, MoveError, Place, RibbitError, RuleFault, plain
from ribbit.game.examples import as_example, set_up
from ribbit.game.game import Game
from ribbit.game.move import Move, write_joint
from ribbit.game.record import Record
from ribbit.game.view import View
from ribbit.phrases import counted, seats_named
from ribbit.scene.model import Scene
from ribbit.scene.staging import scene_of, whole_scene
from ribbit.seats import all_seats, index_of
from ribbit.table.status import breakdown, broken_invariants
from ribbit.table.timeline import Timeline
from ribbit.web import page, tabletop
from ribbit.web.markup import Child, Node, button, el
from ribbit.web.pointing import AT, Pointer, why_not
from ribbit.workshop.parts import box, excerpt, problem, submit
from ribbit.workshop.studies import SpecText, game_of
from ribbit.workshop.workers import Give

_UNASKED = 2000  # moves that bots and chance make before a person must say to go on
_TOLD = 12  # moves whose story is shown; a long deal counts as one
_LISTED = 12  # steps of a story, round the one that is looked at
_CHANCES = 60  # that have a button


@dataclass(frozen=True)
class Sitting:
    players: int | None = None
    bots: tuple[str, ...] = ()  # by seat; a person plays where there is none
    seed: int = 0
    secrets: bool = True
    picks_chance: bool = False
    set_up: tuple[tuple[str, str], ...] = ()  # `given`, `at` and `player`, as in an example
    moves: tuple[str, ...] = ()
    chosen: tuple[str, ...] = ()  # by those who wait for others to choose at the same time
    pointed: tuple[str, ...] = ()  # clicks towards the next move
    at: int | None = None  # while a story is stepped through: after how many moves
    title: str = ""  # of that story
    name: str = "played"  # for an example
    then: tuple[str, ...] = ()  # what holds at its end
    finding: Diagnostic | None = None  # what it shows, for as long as the rules are those that were checked


@dataclass(frozen=True)
class Shown:
    sitting: Sitting
    tree: Node
    lit: Place | None = None  # the rule at work
    example: str = ""  # to be kept


def play(source: SpecText, sitting: Sitting, deed: str, text: str, give: Give[Shown]) -> None:
    """Does what was clicked, and lets bots and chance move. The table is drawn before a bot thinks."""
    counts = game_of(source).player_counts
    players = sitting.players if sitting.players in counts[1:] else None
    table = _OpenGame(game_of(source, players), sitting)
    try:
        table.act(deed, text)
    except MoveError as error:
        table.said = [*error.diagnostics]
    for _ in range(_UNASKED):
        if not (mover := table.next_unasked()):
            break
        if table.state.to_move and len(table.timeline) < len(sitting.moves) + _TOLD:
            give(table.shown(thinking=True))
        table.choose(mover())
    give(replace(table.shown(), example=table.example() if deed == "keep" else ""))


@lru_cache(maxsize=8)
def _bot(name: str, spec: object, game: Game) -> Callable[[View, random.Random], Move]:
    return make_bot(name, game, None)


class _OpenGame:
    def __init__(self, game: Game, sitting: Sitting) -> None:
        self.sitting, self.said = sitting, list[Diagnostic | str]()
        self.start = set_up(game, dict(sitting.set_up)) if sitting.set_up else None
        self.game = self.start.game if self.start else game
        self._follow()

    def _follow(self, **changes: object) -> None:
        """Plays the moves again, as far as the one that is looked at and as far as they fit."""
        sitting = self.sitting = replace(self.sitting, **changes)  # type: ignore[arg-type]
        self.timeline = Timeline(self.game, sitting.seed)
        if self.start:
            self.timeline.passages = [Passage.at(self.start)]
        self.misfit = self.timeline.follow(Record(self.game, sitting.moves[: sitting.at]))
        self.chosen: dict[int, Move] = {}
        self._arrive()
        with contextlib.suppress(RibbitError):
            for text in sitting.chosen:
                self.chosen[self.seat or 0] = self.state.find(self.seat or 0, text)

    def _arrive(self) -> None:
        self.state, self.fault = self.timeline.state, breakdown(self.timeline.passages[-1])

    @property
    def live(self) -> bool:
        return self.sitting.at is None and not (self.misfit or self.fault or self.state.outcome)

    @property
    def seat(self) -> int | None:
        """Who chooses next."""
        return next((seat for seat in self.state.to_move if seat not in self.chosen), None)

    def bot_at(self, seat: int) -> str:
        return "".join(self.sitting.bots[index_of(seat) : seat])

    def next_unasked(self) -> Callable[[], Move] | None:
        """What gives the next move, if no person is to make it."""
        if not self.live or not (seat := self.seat):
            return self.timeline.fall if self.live and not self.sitting.picks_chance else None
        if name := self.bot_at(seat):
            return lambda: _bot(name, self.game.spec.root, self.game)(
                self.state.view(seat), self.timeline.rng(seat)
            )
        return None

    def choose(self, move: Move) -> None:
        self.chosen[move.seat or 0] = move
        moves = self.sitting.moves
        if self.seat is None:
            made, self.chosen = [*self.chosen.values()], {}
            self.timeline.play(made)
            self._arrive()
            moves = (*moves, write_joint(made))
        chosen = tuple(each.text for each in self.chosen.values())
        self.sitting = replace(self.sitting, moves=moves, chosen=chosen, pointed=())

    def act(self, deed: str, text: str) -> None:
        verb, _, rest = deed.partition(":")
        sitting, made = self.sitting, len(self.timeline)
        if verb == "replay" and rest.isdecimal():
            self._follow(at=min(int(rest), len(sitting.moves)), chosen=(), pointed=())
        elif verb == "on":
            moves = sitting.moves[: made - bool(self.timeline.passages[-1].fault)]
            self._follow(at=None, moves=moves, title="", name="played", then=(), finding=None)
        elif verb == "undo":
            asked = (index for index in reversed(range(made)) if self._asks_a_person(index))
            self._follow(
                moves=sitting.moves[: made if sitting.chosen else next(asked, 0)], chosen=(), pointed=()
            )
        elif verb in ("back", "cancel"):
            self.sitting = replace(sitting, pointed=sitting.pointed[:-1] if verb == "back" else ())
        elif verb == "more":
            self.choose(self.timeline.fall()) if self.live and not self.seat else None
        elif self.live and verb in ("type", "chance"):
            seat = self.seat
            self.choose(self.state.find(seat, text) if seat else self.state.read(text or rest)[0])
        elif self.live and (seat := self.seat) and verb in ("at", "word", "close", "make"):
            scene = scene_of(self.state.view(seat))
            pointer = self._pointer(scene)
            if isinstance(found := pointer.point(deed), str):
                self.choose(self.state.find(seat, found))
            elif found:
                self.sitting = replace(sitting, pointed=(*sitting.pointed, deed))
            else:
                self.said = [*why_not(self.state, seat, scene, pointer, deed.removeprefix(AT))]

    def _asks_a_person(self, index: int) -> bool:
        seats = self.timeline.passages[index].after.to_move
        return not all(map(self.bot_at, seats)) if seats else self.sitting.picks_chance

    def _pointer(self, scene: Scene | None) -> Pointer:
        pointer = Pointer(scene.offers if scene else ())
        for deed in self.sitting.pointed:
            pointer.point(deed)
        return pointer

    def example(self) -> str:
        """A story is kept whole, wherever one is looking."""
        at = self.sitting.at
        self._follow(at=None)
        broken = broken_invariants(self.state, with_values=False)
        then = [*self.sitting.then, *(self.game.rules.invariants[name].tree.text for name in broken)]
        text = as_example(self.timeline.record(), self.sitting.name, then, dict(self.sitting.set_up))
        self._follow(at=at)
        return text

    def shown(self, thinking: bool = False) -> Shown:
        sitting, seat = self.sitting, self.seat
        asked = seat if self.live and seat and not self.bot_at(seat) else None
        people = (each for each in all_seats(self.game.players) if not self.bot_at(each))
        viewer, scene = asked or next(people, None), None
        with contextlib.suppress(RuleFault):
            scene = whole_scene(self.state)
            own = scene_of(self.state.view(viewer), bool(asked), self.state.rolls)
            scene = replace(scene, offers=own.offers) if sitting.secrets else own
        pointer = self._pointer(scene)
        faults = [] if self.misfit else self._faults()
        lit = next((each.place for each in faults if each.place), None) or self._rule_of_last_move()
        earlier = [stop for stop in self._stops() if stop < len(self.timeline)]
        first = max(earlier[: 1 - _TOLD] if sitting.at is None else earlier, default=-1) + 1
        told = self.timeline.story(viewer, start=first, secrets=sitting.secrets)
        lines = (el(f"p.ws-line-{line.kind}", plain(line.text)) for line in told)
        broke = self.timeline.passages[-1].fault
        tree = el(
            "div.ws-game",
            self._story_head() if sitting.at is not None else self._turn(pointer, thinking),
            el(
                "div",
                problem(replace(self.misfit, fix=""), "warning") if self.misfit else None,
                *(problem(each, "fault") for each in faults),
                *(el("p", each) if isinstance(each, str) else problem(each, "note") for each in self.said),
                role="alert",
            ),
            el("div.ws-told", el("div", *lines), role="log", tabindex=0, aria_label="What happened"),
            el("p.ws-faint", "The table before that move:" if broke else ""),
            # A fault may be about the very pile that has run out.
            el("div.rb", tabletop.scene_figure(scene, pointer.marks, every_zone=bool(faults)))
            if scene
            else None,
            excerpt(lit, "the rule of this move") if lit and not faults and sitting.at is not None else None,
        )
        return Shown(sitting, tree, lit if faults or sitting.at is not None else None)

    def _faults(self) -> list[Diagnostic]:
        found = [self.fault] if self.fault else [*broken_invariants(self.state, with_values=True).values()]
        finding = self.sitting.finding
        return found or [finding] * (self.sitting.at == len(self.sitting.moves)) if finding else found

    def _rule_of_last_move(self) -> Place | None:
        moves = [move for move in self.timeline.passages[-1].moves if move.seat]
        return (
            self.game.rules.actions[self.game.automaton.verbs[moves[0].choice[0]].name].place
            if moves
            else None
        )

    def _result(self) -> str:
        if self.fault or not (outcome := self.state.outcome):
            return ""
        who = seats_named(outcome.winners).capitalize() if outcome.winners else "Nobody"
        return f"{who} win{'s' * (len(outcome.winners) < 2)}, by the ending {outcome.ending}."

    def _stops(self) -> dict[int, str]:
        """The numbers of moves at which a story is looked at, with their names. A long deal is one step."""
        stops, made = {}, 0
        for by_chance, run in groupby(
            self.sitting.moves, lambda move: move.split()[0] not in self.game.rules.actions
        ):
            moves = list(run)
            if by_chance and len(moves) > 2:
                stops[made + len(moves)] = f"{moves[0]}, and {len(moves) - 1} more"
            else:
                stops |= dict(enumerate(moves, made + 1))
            made += len(moves)
        return stops

    def _story_head(self) -> Node:
        sitting, now = self.sitting, self.sitting.at or 0
        last = len(sitting.moves)
        stops = self._stops()
        before, after = [stop for stop in stops if stop < now], [stop for stop in stops if stop > now]
        steps = [
            ("First", 0),
            ("Previous", max(before, default=0)),
            ("Next", min(after, default=last)),
            ("Last", last),
        ]
        near = max(0, min(len(before) - _LISTED // 2, len(stops) - _LISTED))
        moves = (
            button(
                plain(stops[stop]), f"replay:{stop}", "ws-chip", aria_current="step" if stop == now else None
            )
            for stop in list(stops)[near : near + _LISTED]
        )
        clean = (
            sitting.name != "found" and sitting.title and now == last and not (self.misfit or self._faults())
        )
        return el(
            "div.ws-head",
            el(
                "h3",
                plain(f"{sitting.title or 'The game so far'}. After move {now} of {last}. {self._result()}"),
                role="status",
            ),
            el("p.ws-good", "Under the present rules, nothing breaks down in these moves.")
            if clean
            else None,
            el(
                "div.ws-row",
                *(
                    el("button", label, type="button", data_do=f"replay:{to}", disabled=to == now)
                    for label, to in steps
                ),
                button("Play on from here", "on", "ws-main"),
                button("Keep as an example", "keep"),
            ),
            el("div.ws-row", *moves),
        )

    def _turn(self, pointer: Pointer, thinking: bool) -> Node:
        seat, made = self.seat, len(self.timeline)
        detail: Child = None
        buttons = list[Child]()
        if self.misfit:
            status = f"The rules have changed, and the game stops after {counted(made, 'move')}."
            buttons = [button("Play on from here", "on", "ws-main")]
        elif not self.live:
            status = self._result() or "The rules cannot go on from here."
        elif thinking:
            status = f"Seat {seat} is thinking."
        elif self.next_unasked():
            status, buttons = f"No end after {counted(made, 'move')}.", [button("Go on", "more", "ws-main")]
        elif seat:
            status, detail = f"Seat {seat}, your turn.", page.instruction(pointer, short=True)
            buttons = [*page.choices(pointer)]
        else:
            status, buttons = "Choose what chance does.", [button("At random", "more", "ws-main")]
            buttons += (
                button(move.text, f"chance:{move.text}") for move, _ in self.state.chances()[:_CHANCES]
            )
        return el(
            "div.ws-head",
            el("div.ws-row.ws-turn", el("h3", status, role="status"), *buttons),
            detail,
            el(
                "form.ws-row",
                box("Move", "text", size=12, placeholder=pointer.offers[0].text if pointer.offers else None),
                submit("Go", ""),
                button(
                    "Take back",
                    "undo",
                    disabled=not (self.chosen or any(map(self._asks_a_person, range(made)))),
                ),
                button("Step through", f"replay:{made}", disabled=not made),
                button("Keep as an example", "keep", disabled=not made),
                data_send="type",
            ),
        )
