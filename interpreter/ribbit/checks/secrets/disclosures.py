"""Rules that make something public out of something hidden. That may be the game, so each gets only a note.

This reads the typed rules, in the order of play, so it does not matter how large the game is, nor whether a
rule says it with `let`, `if` or a loop.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from ribbit.automaton.machine import Rest
from ribbit.checks.results import Finding
from ribbit.errors import Diagnostic, Place
from ribbit.game.game import Game
from ribbit.game.secret_reads import (
    CHOICE,
    NONE,
    PICK,
    PILE,
    SecretSource,
    Shown,
    Sources,
    chosen_card,
    examined,
    unexamined,
)
from ribbit.phrases import in_a_row
from ribbit.typed import expressions as e
from ribbit.typed import steps as s
from ribbit.typed.expressions import Local, Node
from ribbit.typed.rules import Action, Flow, Phase, Rounds


def notes(game: Game) -> list[Finding]:
    return list(_Reader(game).notes.values()) if game.secrets.any else []


class Intent(NamedTuple):
    """What the rules show to be meant, and so no leak."""

    # The points of each `pick` that is no secret: it picks from nothing hidden, and into nothing hidden.
    open_picks: frozenset[int] = frozenset()
    # The endings that no secret brings about. To come to one sooner only tells that someone was not asked.
    foregone: frozenset[int] = frozenset()
    # The points of each `ask` and phase that comes only if a secret has it so. That may be a leak.
    hinging: frozenset[int] = frozenset()


def intent(game: Game) -> Intent:
    reader, automaton = _Reader(game), game.automaton

    def lines(picks: Iterable[s.Pick]) -> set[tuple[str, int]]:
        spans = ((pick.at.start, pick.at.end) for pick in picks)
        return {(start.file, line) for start, end in spans for line in range(start.line, end.line + 1)}

    found = lines(reader.picks - reader.secret_picks) - lines(reader.secret_picks)
    open_picks = frozenset(
        index
        for index, point in enumerate(automaton.points)
        if point.rest is Rest.CHANCE and automaton.verbs[point.verbs[0]].name == "pick"
        if ((place := automaton.sites[point.site].place).file, place.line) in found
    )
    foregone = frozenset(
        index
        for index, name in enumerate(automaton.endings)
        if name not in reader.secret_endings and not game.ruleset.endings[name].when
    )
    hinging = frozenset(
        index
        for index, point in enumerate(automaton.points)
        if point.rest is Rest.CHOICE and automaton.sites[point.site].place in reader.hinging
    )
    return Intent(open_picks, foregone, hinging)


@dataclass(frozen=True)
class _Where:
    path: str = "flow"
    control: Sources = NONE  # what it depends on that this is done at all
    meant: frozenset[str] = frozenset()  # the secrets that the rules around it say they disclose


class _Reader:
    def __init__(self, game: Game) -> None:
        self._game, self._rules, self._reads = game, game.ruleset, game.secrets.reads
        self._given: dict[Local, Sources] = {}
        self._shown: Shown = frozenset()
        self._done: dict[object, Shown] = {}
        self.notes: dict[tuple[str, Place], Finding] = {}
        self.picks: set[s.Pick] = set()
        self.secret_picks: set[s.Pick] = set()
        self.secret_endings: set[str] = set()
        self.hinging: set[Place] = set()
        self._waited = False  # some loop has gone on until a secret came right
        self._flow(self._rules.flow, _Where())

    def _of(self, *nodes: Node | None) -> Sources:
        return NONE.union(*(self._reads.of(node, self._given, self._shown) for node in nodes))

    def _under(self, where: _Where, *nodes: Node | None) -> _Where:
        return replace(where, control=where.control | examined(self._of(*nodes)))

    def _meant(self, where: _Where, path: str) -> frozenset[str]:
        return where.meant | self._rules.discloses.get(path, frozenset())

    def _wholly_secret(self, names: Iterable[str]) -> Sources:
        actions = self._rules.written.actions
        return frozenset(SecretSource(CHOICE, name) for name in names if actions[name].wholly_secret)

    def _perhaps(self, before: Shown) -> None:
        """What has just been read may not be done at all."""
        self._shown &= before

    def _flow(self, flow: Flow, where: _Where) -> None:
        for item in flow:
            if isinstance(item, Rounds):
                for _ in range(2):  # the second time round, less may be in sight
                    before = self._shown
                    self._flow(item.flow, self._under(where, item.times))
                    self._waited |= bool(self._of(item.until))
                    self._perhaps(before)
            else:
                self._phase(item, replace(where, meant=self._meant(where, item.path)))

    def _phase(self, phase: Phase, outer: _Where) -> None:
        before, outer = self._shown, self._under(outer, phase.when)
        where = self._under(
            outer, phase.by, phase.together, phase.first, phase.while_, phase.next, *phase.order
        )
        for _ in range(1 + bool(phase.by or phase.while_)):
            self._groups(phase.do, where)
            self.hinging |= {phase.place} if where.control else set()
            self._actions(phase.actions, where)
            self._flow(phase.phases, where)
        self._waited |= bool(self._of(phase.while_, phase.next))
        # Each player has had their turn, so what each has shown of their own is shown of all.
        whole = isinstance(phase.by, e.PlayersIn)
        own = {each for each in self._shown if each.startswith("my.")} - before
        self._shown = self._shown - own | {each.removeprefix("my.") for each in own if whole}
        self._groups(phase.then, outer)
        if phase.when:
            self._perhaps(before)

    def _actions(self, names: Iterable[str], where: _Where) -> None:
        before, after = self._shown, []
        for action in (self._rules.actions[name] for name in names):
            # All see who is asked for what. If that depends on a secret, it is a fault, and no mere note.
            inner = _Where(action.path, NONE, self._meant(where, action.path))
            if (key := (action, before, inner)) not in self._done:
                self._done[key], self._shown = frozenset(), before
                self._action(action, inner)
                self._done[key] = self._shown
            after.append(self._done[key])
        self._shown = frozenset.intersection(*after) if after else before

    def _action(self, action: Action, where: _Where) -> None:
        private = self._reads.private[action.name]
        for index, choice in enumerate(action.choices):
            among = examined(self._of(choice.things))
            if action.secret:
                self._given[choice.local] = among | {SecretSource(CHOICE, action.name)}
            elif index in private:
                about = among or examined(self._of(*(each.test for each in action.conditions)))
                self._given[choice.local] = NONE if private[index].shown else about
            else:
                self._given[choice.local] = NONE
                what = f"The `{choice.local.name}` of `{action.name}`, which all hear, is chosen by"
                self._note("secret-in-choice", what, among, choice.things.at.start, where)
        self._groups(action.do, replace(where, control=self._wholly_secret([action.name])))

    def _groups(self, groups: Iterable[s.Group], where: _Where) -> None:
        for group in groups:
            self._block(group.body, replace(where, path=group.path, meant=self._meant(where, group.path)))

    def _block(self, block: s.Block, where: _Where) -> None:
        for index, step in enumerate(block.steps):
            self._step(step, where, any(isinstance(later, s.Finish) for later in block.steps[index:]))

    def _step(self, step: s.Step, where: _Where, ending: bool) -> None:
        before = self._shown
        match step:
            case s.Block():
                self._block(step, where)
            case s.Do():
                arguments = tuple(self._of(each) for each in step.arguments)
                if (key := (step.group, arguments, before, where)) not in self._done:
                    self._given.update(zip(step.group.parameters, arguments, strict=True))
                    self._groups([step.group], where)
                    self._done[key] = self._shown
                self._shown = self._done[key]
            case s.Let():
                self._given[step.local] = self._of(step.value)
            case s.Change():
                self._given[step.local] |= examined(self._of(step.value)) | where.control
            case s.If():
                inner = self._under(where, step.test)
                self._block(step.then, inner)
                shown, self._shown = self._shown, before
                if step.otherwise:
                    self._step(step.otherwise, inner, ending)
                self._perhaps(shown)
            case s.For() | s.While() | s.Repeat():
                self._loop(step, where)
            case s.Pick():
                self.picks.add(step)
                self._given[step.local] = examined(self._of(step.things)) | {SecretSource(PICK, "", step)}
                self.secret_picks |= {step} if self._of(step.things) else set()
            case s.Ask():
                self.hinging |= {step.at.start} if self._under(where, step.player).control else set()
                self._actions(step.actions, where)
                self._given[step.answer] = self._wholly_secret(step.actions)
            case s.Reveal():
                self._reveal(step, where, ending)
            case s.MoveCards() | s.Deal():
                self._cards(step, where)
            case s.Set():
                self._set(step, where)
            case s.Finish() if where.control or self._waited:
                self.secret_endings.add(step.ending)
            case s.GoAgain():
                self._waited |= bool(where.control)
            case s.Say():
                self._public("secret-in-message", "What this says", step, where, step.message)
            case s.Roll():
                self._public("secret-in-effect", "Whether this is rolled", step, where)
            case s.Shuffle():
                self._public("secret-in-effect", "Whether this is shuffled", step, where)
            case s.Eliminate():
                self._public("secret-in-effect", "Who goes out", step, where, step.players)
            case (
                s.MovePieces()
                | s.PlacePieces()
                | s.PlaceBeside()
                | s.Advance()
                | s.SwapPieces()
                | s.ChangeSpaces()
            ):
                self._public("secret-in-effect", "What happens on the board", step, where, *step.parts())

    def _loop(self, loop: s.For | s.While | s.Repeat, where: _Where) -> None:
        before = self._shown
        for _ in range(2):
            if isinstance(loop, s.For):
                # To go through a whole zone tells only its size, until something is done with each card.
                self._given[loop.local] = examined(self._of(loop.things, *loop.keys))
                inner = replace(where, control=where.control | unexamined(self._of(loop.things)))
            else:
                inner = self._under(where, loop.test if isinstance(loop, s.While) else loop.times)
            self._block(loop.body, inner)
            self._waited |= isinstance(loop, s.While) and bool(self._of(loop.test))
            own = (
                f"{loop.local.name}."
                if isinstance(loop, s.For) and isinstance(loop.things, e.PlayersIn)
                else " "
            )
            every = {each.removeprefix(own) for each in self._shown if each.startswith(own)}
            self._perhaps(before)
        self._shown |= every

    def _reveal(self, step: s.Reveal, where: _Where, ending: bool) -> None:
        zones = _whole_zones(step.cards)
        if step.audience is None:
            self._shown |= {each.at.quote if _one_of_many(each) else each.zone.name for each in zones}
            self._given.update({local: NONE for local in [chosen_card(step.cards)] if local})
        for each in zones:
            everyones = each.zone.seen_by == "owner" and each.at.quote == each.zone.name
            if (
                everyones
                and where.path.startswith("actions.")
                and not ending
                and each.zone.name not in where.meant
            ):
                name = each.zone.name
                message = (
                    f"One player's action shows every player's `{name}`. For the mover's alone, write "
                    f"`reveal my.{name}`. If all are meant, give the action `discloses: {name}`."
                )
                self._add(Diagnostic("secret-shown-widely", message, step.at.start), where)

    def _cards(self, step: s.MoveCards | s.Deal, where: _Where) -> None:
        taken = step.cards if isinstance(step, s.MoveCards) else step.source
        in_sight = step.face_up or not any(each.how == PILE for each in self._reads.of(step.to, self._given))
        count = examined(self._of(step.count)) if isinstance(step, s.Deal) else NONE
        self._note("secret-in-effect", "Whether these cards move, or where to, depends on",
                   where.control | count | unexamined(self._of(step.to)), step.at.start, where)  # fmt: skip
        if not in_sight:
            self._keep_secret(self._of(taken))
            self._shown = frozenset()
        elif local := chosen_card(taken):
            self._given[local] = NONE

    def _set(self, step: s.Set, where: _Where) -> None:
        target = step.target
        if isinstance(target, e.ValueOf) and target.variable.seen_by != "all":
            self._keep_secret(where.control | self._of(step.value, *target.keys))
        elif not (isinstance(target, e.ValueOf) and target.variable.implied):
            what = f"`{target.at.quote}`, which all see,"
            self._public("secret-in-value", what, step, where, step.value, *target.parts())

    def _keep_secret(self, sources: Sources) -> None:
        self.secret_picks |= {each.pick for each in sources if each.pick}

    def _public(self, code: str, what: str, step: s.Step, where: _Where, *values: Node) -> None:
        sources = where.control | examined(self._of(*values))
        self._note(code, f"{what} depends on", sources, step.at.start, where)

    def _note(self, code: str, what: str, sources: Sources, place: Place, where: _Where) -> None:
        secrets = {each for each in sources if each.how != PICK and each.name not in where.meant}
        if names := sorted({each.name for each in secrets}):
            hidden = (
                f"what is chosen in `{n}`" if SecretSource(CHOICE, n) in secrets else f"the hidden `{n}`"
                for n in names
            )
            said = names[0] if len(names) == 1 else f"[{', '.join(names)}]"
            # A note is shown without its help line.
            message = f"{what} {in_a_row(hidden)}. If that is meant, give the rule `discloses: {said}`."
            self._add(Diagnostic(code, message, place), where)

    def _add(self, diagnostic: Diagnostic, where: _Where) -> None:
        assert diagnostic.place
        finding = Finding(diagnostic, where.path, fault=False, players=(self._game.players,))
        self.notes.setdefault((diagnostic.code, diagnostic.place), finding)


def _whole_zones(cards: Node) -> list[e.ZoneOf]:
    if isinstance(cards, e.CardsIn | e.Gather):
        return [zone for part in cards.parts() for zone in _whole_zones(part)]
    return [cards] if isinstance(cards, e.ZoneOf) else []


def _one_of_many(zone: e.ZoneOf) -> bool:
    return zone.at.quote != zone.zone.name
