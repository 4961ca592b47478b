"""What each seat may know of a game, by the reference interpreter alone. It shares nothing with `observe`.

A Witness plays on the reference and notes, for each seat, everything that anyone at the table could take in.
Where the manual leaves room it notes more rather than less, so games that it calls alike really are.
"""

from functools import partial
from unittest import mock

from ribbit.reference import cards, effects, running
from ribbit.reference.expressions import evaluate
from ribbit.reference.play import Play
from ribbit.typed import expressions as x
from ribbit.typed import steps as s


class Witness(Play):
    def __init__(self, ruleset):
        self.notes = {seat: [] for seat in (*ruleset.components.seats, None)}  # of the last step
        self._handling, self._faces_seen, self._last = None, {seat: set() for seat in self.notes}, {}
        super().__init__(ruleset)
        self._note_where_play_rests()

    def copy(self):
        other = super().copy()
        other._last = dict(self._last)
        return other

    def play(self, *texts):
        before = self.position.copy()
        moves = [self._moves(player)[text] for player, text in zip(self.to_move, texts, strict=False)]
        self.notes, self._faces_seen = {seat: [] for seat in self.notes}, {seat: set() for seat in self.notes}
        if not moves and texts[0].startswith("roll"):
            self._note(lambda seat: texts)
        super().play(*texts)
        for move in moves:
            self._note(partial(self._heard, move, before))
        self._note_where_play_rests()

    def _note(self, what):
        for seat, notes in self.notes.items():
            notes.append(what(seat))

    def _note_where_play_rests(self):
        pause, position = self._pause, self.position
        if self.status == "over":
            self._note(lambda seat: (position.ending, position.winners, position.phase, self.scores()))
        elif pause:
            self._note(lambda seat: (pause.players, sorted(pause.actions), pause.verb, position.phase))
            self._note(lambda seat: self.moves(seat) if seat else [])
        self._note(lambda seat: (self.status, self.said))

    def _sees(self, seat, family, key):
        return family.seen_by == "all" or (family.seen_by == "owner" and family.owner(key) == seat)

    def _sees_zone(self, seat, zone):
        return zone is None or self._sees(seat, self.components.zones[zone[0]], zone[1])

    def _side(self, card, face_up):
        about = self.components.cards[card.order]
        return f"face {about.copies[0].order}" if face_up else f"back {about.back or about.owner}"

    def _table(self, seat):
        position, variables = self.position, self.components.variables
        zones = {
            zone: sorted(self._side(card, self._sees_zone(seat, zone)) for card in held)
            for zone, held in position.zones.items()
        }
        orders = {
            zone: [card and self._side(card, self._sees_zone(seat, zone)) for card in order]
            for zone, order in position.orders.items()
        }
        values = {
            (name, key): cards.face(self.components, value)
            for (name, key), value in position.values.items()
            if self._sees(seat, variables[name], key)
        }
        board = position.pieces, position.laps, position.changed, position.removed, position.laid
        return repr((zones, orders, values, board, position.players))

    def _run(self):
        """Looks at the table after each small thing that the rules do."""
        with mock.patch.object(effects, "move", self._move), mock.patch.object(running, "move", self._move):
            while self._tasks and not self._pause:
                self._look()
                self._tasks.pop()(self)
            self._look()

    def _look(self):
        for seat, notes in self.notes.items():
            if (table := self._table(seat)) != self._last.get(seat):
                notes.append(self._last.__setitem__(seat, table) or table)

    def _step(self, step, scope):
        if isinstance(step, s.Reveal):
            context = self._seeing(scope)
            audience = evaluate(step.audience, context) if step.audience else self.components.seats
            everyone = len(audience) == len(self.components.seats)
            self._show(evaluate(step.cards, context), audience, lambda seat: everyone or seat in audience)
        elif isinstance(step, s.Shuffle):
            zone = evaluate(step.zone, self._seeing(scope)).only
            self._note(lambda seat: ("shuffled", zone))
        elif isinstance(step, s.Advance | s.MovePieces | s.PlacePieces | s.PlaceBeside | s.SwapPieces):
            self._note(lambda seat: "a piece is touched")
        self._handling = step if isinstance(step, s.MoveCards) else self._handling
        super()._step(step, scope)

    def _deal(self, step, *rest, **more):
        self._handling = step
        super()._deal(step, *rest, **more)

    def _show(self, shown, what, in_sight):
        def sides(seat):
            found = []
            for card in shown:
                zone = cards.zone_of(self.position, card)
                face_up = in_sight(seat) or self._sees_zone(seat, zone)
                self._faces_seen[seat] |= {cards.face(self.components, card)} if face_up else set()
                order = self.position.orders.get(zone, ())
                height = order.index(card) if face_up and card in order else -1
                found.append((repr(zone), self._side(card, face_up), height))
            return what, sorted(found)

        if shown:
            self._note(sides)

    def _move(self, position, moved, to, at, under=False):
        if position is self.position:  # and not a look ahead
            zone, step = to.only if isinstance(to, cards.Zones) else None, self._handling
            # All see which step it is, and so whether it takes a card by name, a whole hand or one at random.
            self._show(moved, (zone, step.at.start), lambda seat: step.face_up or self._sees_zone(seat, zone))
        cards.move(position, moved, to, at, under)

    def _heard(self, move, before, seat):
        written = self.ruleset.written.actions[move.action.name]
        if seat != move.player and written.wholly_secret:
            return "a move"
        if seat != move.player and written.secret:
            return move.action.name
        said = []
        for choice, value in zip(move.action.choices, move.choices, strict=True):
            face = cards.face(self.components, value)
            held = seat != move.player and value and _from_a_hidden_zone(choice, move.action)
            unseen = held and face not in self._faces_seen[seat]
            if unseen and not any(
                self._sees_zone(seat, cards.zone_of(before, copy))
                for copy in self.components.cards[value.order].copies
            ):
                face = "?"
            said.append((choice.set or choice.local.name, str(face)))
        return move.action.name, sorted(said)  # a set has no order


def _from_a_hidden_zone(choice, action):
    """It is a card `in` such a zone, by its choice or by a condition."""

    def hidden(things):
        while isinstance(things, x.Filter | x.Sift):
            things = things.things
        if isinstance(things, x.Gather):
            return any(map(hidden, things.items))
        zones = things.zones if isinstance(things, x.CardsIn) else None
        return isinstance(zones, x.ZoneOf) and zones.zone.seen_by != "all"

    def mentions(test):
        return any(isinstance(node, x.Read) and node.local is choice.local for node in test.walk())

    tests = [each.test for each in action.conditions if isinstance(each.test, x.Contains)]
    required = any(hidden(test.things) and mentions(test.member) for test in tests)
    return choice.local.type.kind == "card" and (hidden(choice.things) or required)
