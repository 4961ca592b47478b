"""Generated expressions, held against plain Python.

Their inputs are in the state, so the compiler must reason about bounds and cannot just fold constants.
"""

import operator
import random

import pytest

import ribbit
from tiny import play, spec

RULES = """
    cards:
      c: {with: {v: 1..6}, start: deck}
    zones: {deck: {}, left: {}, right: {}}
    counters:
      a: {range: -4..4}
      b: {range: 0..6}
    actions:
      put:
        choose: [x in 0..8, y in 0..6]
        do: |
          set a to x - 4
          set b to y
          move k in deck where k.v mod 3 == x mod 3 to left
          move k in deck where k.v < y to right
    phases:
      turn: {by: players, actions: [put]}
"""
COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq}


class Writer:
    """Each method gives a sentence, and a function of the names in sight that works it out."""

    def __init__(self, seed):
        self.rng = random.Random(seed)

    def number(self, depth, names):
        rng = self.rng
        if depth <= 0:
            name, n = rng.choice(["a", "b", *names, *names, None]), rng.randrange(7)
            text = str(n) if name is None else f"{name}.v" if name in names else name
            return text, lambda env: n if name is None else env[name]
        (s, f), (t, g) = self.number(depth - 1, names), self.number(rng.randrange(depth), names)
        (things, h), (test, holds) = self.cards(depth - 1, names), self.flag(depth - 1, names)
        k, n = f"k{len(names)}", rng.choice([-3, 2, 5])
        inner, value = self.number(depth - 1, [*names, k])
        return rng.choice(
            [
                (f"({s} + {t})", lambda env: f(env) + g(env)),
                (f"({s} - {t})", lambda env: f(env) - g(env)),
                (f"({s} * {t})", lambda env: f(env) * g(env)),
                (f"({s} / {n})", lambda env: f(env) // n),
                (f"({s} mod {n})", lambda env: f(env) % n),
                (f"({s} / (b + 1))", lambda env: f(env) // (env["b"] + 1)),
                (f"({s} mod (a - 5))", lambda env: f(env) % (env["a"] - 5)),
                (f"(-{s})", lambda env: -f(env)),
                (f"highest({s}, {t})", lambda env: max(f(env), g(env))),
                (f"lowest({s}, {t})", lambda env: min(f(env), g(env))),
                (f"({s} if {test} else {t})", lambda env: f(env) if holds(env) else g(env)),
                (f"count({things})", lambda env: len(h(env))),
                (f"sum({inner} for {k} in {things})", lambda env: sum(value(env | {k: v}) for v in h(env))),
                (
                    f"(highest({inner} for {k} in {things}) if {things} is not empty else 0)",
                    lambda env: max((value(env | {k: v}) for v in h(env)), default=0),
                ),
            ]
        )

    def flag(self, depth, names):
        rng = self.rng
        (s, f), (t, g) = self.number(depth - 1, names), self.number(depth - 2, names)
        symbol = rng.choice(list(COMPARE))
        plain = f"({s} {symbol} {t})", lambda env: COMPARE[symbol](f(env), g(env))
        if depth <= 0 or rng.random() < 0.4:
            return plain
        k, (things, h) = f"k{len(names)}", self.cards(depth - 1, names)
        (p, one), (q, inner) = self.flag(depth - 1, names), self.flag(depth - 1, [*names, k])
        return rng.choice(
            [
                (f"({p} and {plain[0]})", lambda env: one(env) and plain[1](env)),
                (f"({plain[0]} or {p})", lambda env: plain[1](env) or one(env)),
                (f"(not {p})", lambda env: not one(env)),
                (f"({s} in {t}..3)", lambda env: g(env) <= f(env) <= 3),
                (f"({things} == left)", lambda env: h(env) == env["left"]),
                (
                    f"(count(x in [a + 4, b, 3, b] where x > {s}) == 2)",
                    lambda env: sum(x > f(env) for x in [env["a"] + 4, env["b"], 3, env["b"]]) == 2,
                ),
                (f"({things} is empty)", lambda env: not h(env)),
                (f"(some {k} in {things} where {q})", lambda env: any(inner(env | {k: v}) for v in h(env))),
                (f"(all {k} in {things} have {q})", lambda env: all(inner(env | {k: v}) for v in h(env))),
            ]
        )

    def cards(self, depth, names):
        rng = self.rng
        if depth <= 0:
            name = rng.choice(["c", "deck", "left", "right"])
            return name, lambda env: env[name]
        k = f"k{len(names)}"
        (s, f), (t, g) = self.cards(depth - 1, names), self.cards(0, names)
        (test, holds), (key, rank) = self.flag(depth - 1, [*names, k]), self.number(depth - 1, [*names, k])

        def best(env, extreme):
            ranks = {v: rank(env | {k: v}) + v // 3 for v in f(env)}
            return {v for v in ranks if ranks[v] == extreme(ranks.values())}

        return rng.choice(
            [
                (f"({s} + {t})", lambda env: f(env) | g(env)),
                (f"({s} except {t})", lambda env: f(env) - g(env)),
                (f"({s} within {t})", lambda env: f(env) & g(env)),
                (f"({s} otherwise {t})", lambda env: f(env) or g(env)),
                (f"[first c within {s}]", lambda env: set(sorted(f(env))[:1])),
                (f"[last c within {s}]", lambda env: set(sorted(f(env))[-1:])),
                (f"({k} in {s} where {test})", lambda env: {v for v in f(env) if holds(env | {k: v})}),
                (f"({k} in {s} with highest {key} + {k}.v / 3)", lambda env: best(env, max)),
                (f"({k} in {s} with lowest {key} + {k}.v / 3)", lambda env: best(env, min)),
            ]
        )


@pytest.fixture
def game(write):
    return ribbit.load(write(spec(RULES)))


@pytest.mark.parametrize("seed", range(4))
def test_generated_expressions_agree_with_python(game, seed):
    writer, everything = Writer(seed), set(range(1, 7))
    for _ in range(100):
        x, y = writer.rng.randrange(9), writer.rng.randrange(7)
        left = {v for v in everything if v % 3 == x % 3}
        right = {v for v in everything - left if v < y}
        names = {"a": x - 4, "b": y, "c": everything, "left": left, "right": right}
        text, value = writer.rng.choice([writer.number, writer.flag, writer.cards])(3, [])
        expected = value(names | {"deck": everything - left - right})
        expected = set(map(str, expected)) if isinstance(expected, set) else expected
        assert play(game, f"put {x} {y}").evaluate(text) == expected, (text, x, y)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 - 4", 3),
        ("10 - 3 - 2", 5),
        ("-7 / 2", -4),
        ("not 1 == 2 and false or true", True),
        ("1..5 except 2..3", {1, 4, 5}),
        ("1..5 within 1 + 1", {2}),
        ("count(3..1)", 0),
        ("nothing is nothing", True),
        ("player(3)", None),
        ("player(2).next", 1),
        ("b == 0 or 6 / b > 0", True),
        ("[k.v * 2 for k in c where k.v < 3]", {2, 4}),
    ],
)
def test_precedence_and_edges(game, text, expected):
    assert game.initial_state().evaluate(text) == expected
