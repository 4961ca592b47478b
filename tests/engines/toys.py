"""Small automata whose graphs and odds can be worked out on paper."""

from ribbit.automaton import build as b
from ribbit.automaton.expr import Var
from ribbit.automaton.machine import WINNERS, Automaton, Point, Rest, Routine, Site, Slot, Verb
from ribbit.automaton.statements import Fail, ForEach, If, Loop, Mark, Offer, Pause, Return, Store, Tick
from ribbit.errors import Place

X, Y = 2, 3  # slots
SET_UP, TURN, HIGH, REFUSED, NEVER, OVERFLOW, UNLISTED, ENDLESS, POINT_SITE, ROUTINE = range(10)  # sites


def automaton(players, high, blocks, points, verbs, **routines):
    slots = [Slot(0, 100), Slot(0, players - 1, True), Slot(0, high), Slot(0, high)]
    sites = [Site("branch", "toy", Place("toy", line + 1, 1)) for line in range(10)]
    blocks = [[Mark(SET_UP), Pause(0)], *blocks]
    return Automaton(players, slots, (0, 0, 0, 0), blocks, points, verbs, sites, [], ["end"], [], **routines)


def read(slot):
    return b.load(slot, b.ZERO, 0, 10**6)


def write(slot, value):
    return Store(slot, b.ZERO, value)


def equals(value, number):
    return b.equal(value, b.number(number))


def whether(flag):
    return Routine([Return(flag)])


def offering(verb, numbers):
    item = Var(0, numbers.high)
    return ForEach(item, numbers, [Offer(verb, (b.read(item),), b.ONE)])


def asking(seats, offers, resume=1, seat=None):
    return Point(Rest.CHOICE, POINT_SITE, seats=b.fixed_set(seats), offers=offers, resume=resume, seat=seat)


OVER = Point(Rest.OVER, POINT_SITE, ending=0)


def grid(size):
    """Walk right or up to the far corner: (size + 1)**2 states and 2 * size * (size + 1) transitions."""
    offers = [
        If(equals(read(slot), size), [Mark(REFUSED)], [Offer(verb, (), b.ONE)])
        for verb, slot in enumerate((X, Y))
    ]
    walk = [
        Mark(TURN),
        If(b.chosen(b.ZERO, 0, 0, 1), [write(Y, b.add(read(Y), b.ONE))], [write(X, b.add(read(X), b.ONE))]),
        If(equals(read(Y), 3), [Mark(HIGH)]),
        If(equals(b.add(read(X), read(Y)), 2 * size), [write(WINNERS, b.fixed_set(1)), Pause(1)], [Pause(0)]),
    ]
    return automaton(1, size, [walk], [asking(1, offers), OVER], [Verb("right", ()), Verb("up", ())])


def duel():
    """Seat 0 names 0 or 1 while seat 1 names 0, 1 or 2, and the higher wins. A tie goes to a coin: with
    weight 3 both win, and with weight 1 they go again. Seat 0 wins 7/22 of the games. A score is the
    seat's number less 1."""
    seat = Var(0, 1)
    mine, theirs = (b.chosen(b.number(each), 1, 0, 2) for each in (0, 1))
    name = [
        Mark(TURN),
        write(X, mine),
        write(Y, theirs),
        If(b.equal(mine, theirs), [Pause(1)]),
        write(WINNERS, b.single(b.less(mine, theirs))),
        Pause(2),
    ]
    again = [write(X, b.ZERO), write(Y, b.ZERO), Pause(0)]
    toss = [If(b.chosen(b.ZERO, 1, 0, 1), [Mark(HIGH), write(WINNERS, b.fixed_set(3)), Pause(2)], again)]
    coin = [Offer(1, (b.ZERO,), b.ONE), Offer(1, (b.ONE,), b.number(3))]
    points = [
        asking(3, [offering(0, b.below(b.add(b.read(seat), b.number(2))))], seat=seat),
        Point(Rest.CHANCE, POINT_SITE, offers=coin, resume=2),
        OVER,
    ]
    score = Routine([Return(b.sub(b.load(X, b.read(seat), 0, 2), b.ONE))], seat)
    verbs = [Verb("name", ("number",)), Verb("toss", ("number",), chance=True)]
    return automaton(2, 2, [name, toss], points, verbs, score=score)


def traps():
    """Door 0 ends the game. The others: 1 faults, 2 never stops, 3 is stuck, 4 has no move, 5 cannot list
    its moves, 6 has too many moves for two seats and 7 for one."""
    door, row, column = b.chosen(b.ZERO, 1, 0, 7), Var(0, 299), Var(0, 299)
    many = b.below(b.number(300))
    pairs = ForEach(row, many, [ForEach(column, many, [Offer(1, (b.read(row), b.read(column)), b.ONE)])])
    enter = [
        If(equals(door, 0), [Pause(1)]),
        write(X, door),
        If(equals(door, 1), [Fail(OVERFLOW)]),
        If(equals(door, 2), [Loop([Tick(ENDLESS)])]),
        *(If(equals(door, number), [Pause(number - 1)]) for number in range(3, 7)),
        Pause(6),
    ]
    points = [
        asking(1, [offering(0, b.below(b.number(8)))]),
        OVER,
        Point(Rest.STUCK, POINT_SITE),
        asking(1, [Mark(REFUSED)]),
        asking(1, [Offer(0, (b.ZERO,), b.ONE), Fail(UNLISTED)]),
        asking(3, [pairs]),
        Point(Rest.CHOICE, NEVER, seats=b.fixed_set(1), offers=[pairs], resume=1),
    ]
    return automaton(2, 7, [enter], points, [Verb("door", ("number",)), Verb("pair", ("number", "number"))])
