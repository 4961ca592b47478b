"""Whole numbers as circuits.

A number is a sum of words, each times a factor. Like terms cancel before any adder is built, so the solver
never has to discover that a card taken here and put there leaves a total as it was.

Bounds need only hold where the value is used: on a path that is not taken, a number may be anything.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ribbit.proofs.circuit import FALSE, TRUE, Circuit, CircuitTooLarge

Bits = tuple[int, ...]  # lowest first; two's complement if the number can be negative
_MOST_CASES = 4_096  # values that are gone through one by one


@dataclass(eq=False, slots=True)
class Word:
    bits: Bits
    low: int
    high: int
    order: int
    old: bool = False  # it belongs to the state before the step
    equals: dict[int, int] = field(default_factory=dict)  # the literals made so far, by value


Terms = tuple[tuple[Word, int], ...]


@dataclass(frozen=True, slots=True)
class Number:
    terms: Terms
    offset: int
    low: int
    high: int

    @property
    def is_const(self) -> bool:
        return not self.terms


def constant(value: int) -> Number:
    return Number((), value, value, value)


def _width(low: int, high: int) -> int:
    return high.bit_length() if low >= 0 else max((-low - 1).bit_length(), max(high, 0).bit_length()) + 1


def _widened(bits: Bits, signed: bool, width: int) -> Bits:
    return (bits + (bits[-1] if signed else FALSE,) * (width - len(bits)))[:width]


def _fixed(value: int, width: int) -> Bits:
    return tuple(TRUE if value >> place & 1 else FALSE for place in range(width))


def _sum(terms: Mapping[Word, int], offset: int) -> Number:
    kept = tuple(sorted(((word, k) for word, k in terms.items() if k), key=lambda term: term[0].order))
    low = offset + sum(k * (word.low if k > 0 else word.high) for word, k in kept)
    return Number(kept, offset, low, offset + sum(k * (word.high if k > 0 else word.low) for word, k in kept))


def narrowed(a: Number, low: int, high: int) -> Number:
    """The same number, where it is known to lie in low..high."""
    if a.is_const or (low <= a.low and a.high <= high):
        return a
    low, high = max(low, a.low), min(high, a.high)
    return constant(low) if low >= high else Number(a.terms, a.offset, low, high)


def loosened(a: Number) -> Number:
    """The same number, with only the bounds that its words give it."""
    return _sum(dict(a.terms), a.offset)


def scaled(a: Number, factor: int) -> Number:
    if not factor:
        return constant(0)
    low, high = sorted((a.low * factor, a.high * factor))
    return Number(tuple((word, k * factor) for word, k in a.terms), a.offset * factor, low, high)


def plus(*numbers: Number) -> Number:
    terms: dict[Word, int] = {}
    for number in numbers:
        for word, k in number.terms:
            terms[word] = terms.get(word, 0) + k
    total = _sum(terms, sum(each.offset for each in numbers))
    return narrowed(total, sum(each.low for each in numbers), sum(each.high for each in numbers))


def minus(a: Number, b: Number) -> Number:
    return plus(a, scaled(b, -1))


class Numbers(Circuit):
    def __init__(self) -> None:
        super().__init__()
        self._words: dict[object, Word] = {}
        self._sums: dict[tuple[Terms, int], Word] = {}

    def _word(self, bits: Bits, low: int, high: int) -> Word:
        key = bits, low, high
        if key not in self._words:
            self._words[key] = Word(bits, low, high, len(self._words))
        return self._words[key]

    def _number(self, bits: Bits, low: int, high: int) -> Number:
        if low == high:
            return constant(low)
        if all(abs(bit) == TRUE for bit in bits):
            return constant(_read(bits, low < 0, lambda bit: bit == TRUE))
        return Number(((self._word(bits, low, high), 1),), 0, low, high)

    def any_number(self, low: int, high: int, old: bool = False) -> Number:
        if low >= high:
            return constant(low)
        width = _width(low, high)
        bits = tuple(self.free() for _ in range(width))
        for a, b in (bits, _fixed(low, width)), (_fixed(high, width), bits):
            if (outside := self._below(a, b, low < 0)) != FALSE:
                self.truths.append(-outside)
        number = self._number(bits, low, high)
        number.terms[0][0].old = old
        return number

    def flag(self, literal: int) -> Number:
        return self._number((literal,), 0, 1)

    def truth(self, a: Number) -> int:
        return -self.is_value(a, 0)

    def one_of(self, cases: Mapping[int, int]) -> Number:
        """By the literal for each value. Where the number is used, just one of them must be true."""
        cases = {value: literal for value, literal in cases.items() if literal != FALSE} or {0: TRUE}
        low, high = min(cases), max(cases)
        if low == high:
            return constant(low)
        key = tuple(sorted(cases.items()))
        if key not in self._words:
            bits = tuple(
                self.any([literal for value, literal in cases.items() if value >> place & 1])
                for place in range(_width(low, high))
            )
            equals = dict.fromkeys(range(low, high + 1), FALSE) if high - low < _MOST_CASES else {}
            self._words[key] = Word(bits, low, high, len(self._words), equals=equals | cases)
        return Number(((self._words[key], 1),), 0, low, high)

    def cases(self, a: Number) -> dict[int, int]:
        """The literal for each value that the number can have."""
        if a.high - a.low > _MOST_CASES:
            raise CircuitTooLarge
        found = {value: self.is_value(a, value) for value in range(a.low, a.high + 1)}
        return {value: literal for value, literal in found.items() if literal != FALSE}

    def looked_up(self, a: Number, value_at: Callable[[int], int]) -> Number:
        groups: dict[int, list[int]] = {}
        for index, literal in self.cases(a).items():
            groups.setdefault(value_at(index), []).append(literal)
        return self.one_of({value: self.any(literals) for value, literals in groups.items()})

    def _added(self, a: Bits, b: Bits, carry: int = FALSE) -> Bits:
        bits = []
        for x, y in zip(a, b, strict=True):
            odd = self.differ(x, y)
            bits.append(self.differ(odd, carry))
            carry = self.choose(odd, carry, x)
        return tuple(bits)

    def _combined(self, a: Word, b: Word, factor: int) -> Word:
        """a + b * factor."""
        ends = b.low * factor, b.high * factor
        low, high = a.low + min(ends), a.high + max(ends)
        width = _width(low, high)
        bits, other = _widened(a.bits, a.low < 0, width), _widened(b.bits, b.low < 0, width)
        for place in range(min(abs(factor).bit_length(), width)):
            if abs(factor) >> place & 1:
                shifted = (FALSE,) * place + other[: width - place]
                if factor > 0:
                    bits = self._added(bits, shifted)
                else:
                    bits = self._added(bits, tuple(-bit for bit in shifted), TRUE)
        return self._word(bits, low, high)

    def _total(self, terms: Terms, offset: int = 0) -> Word:
        """The old words first, in one chain, so that a sum after a step builds on the same sum before it."""
        if len(terms) == 1 and terms[0][1] == 1 and not offset:
            return terms[0][0]
        if (terms, offset) not in self._sums:
            zero = total = self._word((), 0, 0)
            if offset:
                fixed = self._word(_fixed(offset, _width(offset, offset)), offset, offset)
                total = self._combined(self._total(terms), fixed, 1)
            else:
                for word, k in terms:
                    total = self._combined(total, word, k) if word.old else total
                level = [self._combined(zero, word, k) for word, k in terms if not word.old]
                while len(level) > 1:
                    pairs = [self._combined(a, b, 1) for a, b in zip(level[::2], level[1::2], strict=False)]
                    level = pairs + level[2 * len(pairs) :]
                total = self._combined(total, level[0], 1) if level else total
            self._sums[terms, offset] = total
        return self._sums[terms, offset]

    def bits(self, a: Number, width: int | None = None) -> Bits:
        word = self._total(a.terms, a.offset)
        own = _widened(word.bits, word.low < 0, _width(a.low, a.high))
        return own if width is None else _widened(own, a.low < 0, width)

    def as_one_word(self, a: Number) -> Number:
        return self._number(self.bits(a), a.low, a.high)

    def is_value(self, a: Number, value: int) -> int:
        if not a.low <= value <= a.high:
            return FALSE
        if a.is_const:
            return TRUE
        value -= a.offset
        if len(a.terms) == 1:
            word, k = a.terms[0]
            return FALSE if value % k else self._word_is(word, value // k)
        return self._word_is(self._total(a.terms), value)

    def _word_is(self, word: Word, value: int) -> int:
        if not word.low <= value <= word.high:
            return FALSE
        if value not in word.equals:
            matching = [bit if value >> place & 1 else -bit for place, bit in enumerate(word.bits)]
            word.equals[value] = self.all(matching)
        return word.equals[value]

    def equal(self, a: Number, b: Number) -> int:
        if a.high < b.low or b.high < a.low:
            return FALSE
        if a.is_const or b.is_const:
            return self.is_value(b, a.offset) if a.is_const else self.is_value(a, b.offset)
        if _related(a, b):
            return self.is_value(minus(a, b), 0)
        width = _width(min(a.low, b.low), max(a.high, b.high))
        return -self.any(map(self.differ, self.bits(a, width), self.bits(b, width)))

    def less(self, a: Number, b: Number) -> int:
        if a.high < b.low or a.low >= b.high:
            return TRUE if a.high < b.low else FALSE
        if a.is_const:
            return -self._less_than(b, a.offset + 1)
        if b.is_const:
            return self._less_than(a, b.offset)
        if _related(a, b):
            return self.less(minus(a, b), constant(0))
        low = min(a.low, b.low)
        width = _width(low, max(a.high, b.high))
        return self._below(self.bits(a, width), self.bits(b, width), low < 0)

    def _less_than(self, a: Number, limit: int) -> int:
        word, limit = self._total(a.terms), limit - a.offset
        if not word.low < limit <= word.high:
            return FALSE if limit <= word.low else TRUE
        if limit == word.low + 1:
            return self._word_is(word, word.low)
        if limit == word.high:
            return -self._word_is(word, word.high)
        return self._below(word.bits, _fixed(limit, len(word.bits)), word.low < 0)

    def _below(self, a: Bits, b: Bits, signed: bool) -> int:
        below = FALSE
        for place, (x, y) in enumerate(zip(a, b, strict=True)):
            below = self.choose(self.differ(x, y), x if signed and place == len(a) - 1 else y, below)
        return below

    def either_number(self, test: int, yes: Number, no: Number) -> Number:
        if abs(test) == TRUE or yes == no:
            return no if test == FALSE else yes
        low, high = min(yes.low, no.low), max(yes.high, no.high)
        if shared := set(yes.terms).intersection(no.terms):
            common = _sum(dict(shared), 0)
            rest = self.either_number(test, minus(yes, common), minus(no, common))
            return narrowed(plus(common, rest), low, high)
        width = _width(low, high)
        bits = tuple(
            self.choose(test, x, y) for x, y in zip(self.bits(yes, width), self.bits(no, width), strict=True)
        )
        return self._number(bits, low, high)

    def select(self, options: Sequence[tuple[int, Number]]) -> Number:
        """The first number whose literal is true, or else the last."""
        result = options[-1][1]
        for literal, number in reversed(options[:-1]):
            result = self.either_number(literal, number, result)
        return result

    def least(self, a: Number, b: Number) -> Number:
        return narrowed(self.either_number(self.less(a, b), a, b), min(a.low, b.low), min(a.high, b.high))

    def greatest(self, a: Number, b: Number) -> Number:
        return narrowed(self.either_number(self.less(a, b), b, a), max(a.low, b.low), max(a.high, b.high))

    def times(self, a: Number, b: Number) -> Number:
        if a.is_const or b.is_const:
            return scaled(b, a.offset) if a.is_const else scaled(a, b.offset)
        corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
        width = _width(min(corners), max(corners))
        product, bits = (FALSE,) * width, self.bits(a, width)
        for place, bit in enumerate(self.bits(b, width)):
            row = (FALSE,) * place + tuple(self.both(bit, each) for each in bits[: width - place])
            product = self._added(product, row)
        return self._number(product, min(corners), max(corners))

    def divided(self, a: Number, b: Number) -> tuple[Number, Number]:
        """Quotient and remainder, as Python has them. Both are anything if `b` is 0."""
        if b.is_const and b.offset and a.high - a.low < 256:
            divisor = b.offset
            return self.looked_up(a, lambda n: n // divisor), self.looked_up(a, lambda n: n % divisor)
        negative = self.less(b, constant(0))
        a, b = (self.either_number(negative, scaled(each, -1), each) for each in (a, b))
        b, behind = narrowed(b, 1, max(b.high, 1)), self.less(a, constant(0))
        # For a < 0, a // b is -1 - (-1 - a) // b.
        size = self.either_number(behind, minus(constant(-1), a), a)
        size, left, digits = narrowed(size, 0, max(size.high, 0)), constant(0), list[int]()
        for bit in reversed(self.bits(size)):
            left = plus(scaled(left, 2), self.flag(bit))
            digits.insert(0, -self.less(left, b))
            left = narrowed(self.either_number(digits[0], minus(left, b), left), 0, max(b.high - 1, 0))
            left = self.as_one_word(left)
        whole = self._number(tuple(digits), 0, (1 << len(digits)) - 1)
        whole = self.either_number(behind, minus(constant(-1), whole), whole)
        left = self.either_number(behind, minus(plus(b, constant(-1)), left), left)
        return whole, self.either_number(negative, scaled(left, -1), left)


def _related(a: Number, b: Number) -> bool:
    return not {word for word, _ in a.terms}.isdisjoint(word for word, _ in b.terms)


def _read(bits: Iterable[int], signed: bool, holds: Callable[[int], bool]) -> int:
    values = [holds(bit) for bit in bits]
    return sum(value << place for place, value in enumerate(values)) - (
        (signed and values[-1]) << len(values)
    )


def number_in(a: Number, holds: Callable[[int], bool]) -> int:
    """Its value in a model that has all its words."""
    return a.offset + sum(k * _read(word.bits, word.low < 0, holds) for word, k in a.terms)
