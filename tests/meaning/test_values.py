"""Values worked out by hand. The resolver serves both the reference and the compiler, so only these check it.

A case is some steps, joined by `;`, and then a number or a flag. The part in «» is also given through a
definition, a `let`, a definition's parameter and a step's parameter, none of which may change anything.
"""

import re

import pytest
import yaml

from ribbit import RuleFault
from ribbit.game.game import load_text
from ribbit.reference.play import Play

WORLD = """
ribbit: 1
game: Meaning
players: 3
words: {marks: [hat, key, skull]}
options:
  wild: {default: king}
  bag: {default: [1, 1, 1, 2]}
  fair: {default: [2, 1]}
  loaded: {default: true}
cards:
  role:
    table:
      Guard: {rank: 1, copies: 3, title: jack}
      Priest: {rank: 2, copies: 2, title: queen, pips: [2, 2, 1]}
      King: {rank: 6, title: king}
    start: deck
  tile: {table: {A: {signs: [hat, key, skull]}, B: {signs: [skull, hat]}, C: {signs: [key]}}, start: box}
zones: {deck: {}, box: {}, pile: {}, heap: {ordered: true}, hand: {each: player}}
tracks:
  road: {spaces: 5, ends: [start, home], holds: 1}
  lane: {each: player, spaces: 4}
  loop: {shape: ring, spaces: 4, laps: 2, holds: 1}
  circle: {shape: ring, spaces: 4}
  trail: {cards: 3, spaces: sign in card.signs}
pieces:
  pawn: {each: player, track: road, start: my.number}
  man: {each: player, count: 2, track: road, start: start}
  kid: {each: player, track: lane, start: 1}
  car: {each: player, track: loop}
  bike: {each: player, track: circle, start: 4}
  fox: {track: trail}
dice: {die: {sides: [5]}}
counters: {n: {range: -999..999}, low: {range: -3..3, start: -1}, out: {range: -999..999}}
markers: {boss: {holds: player}, prize: {holds: card}}
flow: [turn]
endings: {done: {}}
"""

NAMES_OF_CARDS = [
    ("no Guard in «my.hand»", True),
    ("move King to my.hand; no Guard in «my.hand»", True),
    ("move King to my.hand; some Guard in «my.hand»", False),
    ("count(Guard in «deck»)", 3),
    ("(first Priest in «deck»).rank", 2),
    ("move «Guard» from deck to pile; count(pile)", 1),
    ("move «Guard» to pile; count(pile)", 3),
    ("move «role» from deck to pile; count(pile)", 6),
    ("move «[Guard, Guard, King]» from deck to pile; 10 * count(pile) + count(pile within Guard)", 32),
    ("move «[Guard, A]» from deck to pile; 0", "empty"),
    ("move «[King, King]» from deck to pile; 0", "empty"),
    ("move «King» from pile to deck; 0", "empty"),
    ("remove «Priest» from deck; count(deck)", 5),
    ("count(deck except «Guard»)", 3),
    ("count(deck except «first deck»)", 5),
    ("«Guard».rank", 1),
    ("«role».rank", "not-unique"),
    ("deck has «Priest»", True),
]
COPIES = [
    ("move Guard from deck to pile; move Guard from deck to my.hand; «pile» is my.hand", True),
    ("move Guard from deck to pile; move Guard from deck to my.hand; «first pile» == (first my.hand)", True),
    ("move Guard from deck to pile; move [Guard, Guard] from deck to my.hand; pile == «my.hand»", False),
    ("move Guard from deck to pile; «first pile» in deck", True),
    ("move Guard from deck to pile; set prize to the pile; count(deck within «prize»)", 1),
    ("move Priest to pile; pile is «Priest»", True),
    ("pile is «Priest»", False),
    ("move Priest to pile; (the «pile»).rank", "not-unique"),
]
NOTHING = [
    ("«low» is nothing", False),
    ("«low» otherwise 7", -1),
    ("«first k in 1..3 where k > 5» otherwise 7", 7),
    ("«first k in 1..3 where k > 5» + 10", "nothing"),
    ("«first k in 1..3 where k > 5» == low", False),
    ("«first k in 1..3 where k > 5» in -3..3", False),
    ("«first k in 1..3 where k > 5» < 1", "nothing"),
    ("«my.car.space» in -3..3", False),
    ("«prize».rank", "nothing"),
    ("«prize».rank otherwise 9", 9),
    ("count([«boss», me])", 1),
    ("«boss» in seats", False),
    ("no «n»", True),
    ("no «low»", False),
    ("some «low»", True),
    ("no «n == 1»", True),
    ("no «boss»", True),
    ("«heap(1)» is nothing", True),
    ("move King to heap; set prize to «heap(2)»; prize is nothing", True),
]
ORDER = [
    ("for d in «[3, 1, 2]»: set n to 10 * n + d; n", 312),
    ("for d in «[2, 1, 2]»: set n to 10 * n + d; n", 212),
    ("for d in «fair»: set n to 10 * n + d; n", 21),
    ("for d in «Priest.pips»: set n to 10 * n + d; n", 221),
    ("for p in «[player(3), me]»: set n to 10 * n + p.number; n", 31),
    ("for c in «[King, Priest]» where c.rank > 2: set n to 10 * n + c.rank; n", 6),
    ("for d in «[3, 1, 2]» by d mod 2: set n to 10 * n + d; n", 231),
    ("for d in «[3, 1, 2] except 1»: set n to 10 * n + d; n", 32),
    ("first «[3, 1, 2]»", 3),
    ("move [King, A, B] to heap; count(top (lowest(«2», 5)) of heap)", 2),
    ("move [King, A, B] to heap; (bottom count(«[me]») of heap) is King", True),
    ("last «[3, 1, 2]»", 2),
    ("(first m in «[skull, key, hat]» where m is not key) is skull", True),
    ("(first «[skull] + marks») is skull", True),
    ("(last «[road(4), road(2)]»).number", 2),
    ("move «[B, A]» to trail; (first trail).sign is skull", True),
    ("move [B, A] to trail; (first «trail»).next.sign is hat", True),
    ("(the c in «[Priest, King]» where c.title is wild with highest c.title).rank", 6),
    ("(first c in «deck» with highest c.title).rank", 6),
    ("count(p in «players» with highest p.kid.space)", 3),
    ("advance my.kid by 1; (the p in players with highest «p.kid».space).number", 1),
]
REPEATS = [
    ("count(«bag»)", 4),
    ("count(«bag if loaded else fair»)", 4),
    ("sum(«fair if n == 1 else bag»)", 5),
    ("sum(«bag + fair»)", 8),
    ("sum(«bag except 2»)", 3),
    ("count(«k in bag where k == 1»)", 3),
    ("count(«k in bag with lowest k»)", 3),
    ("sum(«[n + 2, 2, 2]»)", 6),
    ("sum(«Priest.pips»)", 5),
    ("count([c.rank for c in «deck»])", 3),
    ("sum([c.rank for c in «deck»])", 13),
    ("count(«[hat, hat, key]»)", 3),
]
PIECES = [
    ("move [C, B] to trail; place fox on first trail; advance fox by 2; «fox».distance", 2),
    ("move [C, B] to trail; place fox on last trail; advance «fox» by 1; 0", "range"),
    ("let victim be pawn on 3; move victim to 5; (the victim.owner).number", 3),
    ("let victim be pawn on 3; move victim to 5; victim.space.number", 5),
    ("let some-men be my.man on start; move my.man to home; count(some-men)", 2),
    ("let some-men be my.man on start; move my.man to home; move some-men to 4; 0", "empty"),
    ("let here be pawns on 1..2; move player(3).pawn to 4; move my.pawn to 3; count(here)", 2),
    ("advance «my.pawn» by 1 free spaces; my.pawn.space.number", 4),
    ("advance «my.pawn» by 1; 0", "full"),
    ("move «my.pawn» to 1; my.pawn.space.number", 1),
    ("advance «man on start» by 4; 0", "not-unique"),
    ("place my.car on 3; advance «my.car» by 6; my.car.distance", 8),
    ("place my.car on 1; place «player(2).car» behind my.car; player(2).car.distance", -1),
    ("place my.car on 1; advance «my.car» by 12; 0", "range"),
    (
        "let before be my.bike.distance; for p in players: advance p.bike by 1; roll die; "
        "my.bike.distance - before",
        1,
    ),
    ("advance «my.bike» by 9; roll die; my.bike.distance - player(2).bike.distance", 9),
    ("eliminate «player(2)»; count(pawns) + 10 * my.next.number", 32),
]
NUMBERS = [
    ("«die»", 0),
    ("roll die; pick k in [1] at random; «die»", 5),
    ("«low * 7» / 2", -4),
    ("«low * 7» mod 2", 1),
    ("1 / «n»", "range"),
    ("highest(c.rank for c in «pile»)", "empty"),
    ("sum(c.rank for c in «pile»)", 0),
    ("bag(«n + 5»)", "range"),
    ("count(«low..2»)", 4),
    ("n == 0 or 1 / n == 1", True),
    ("some k in «0..1» where 1 / (1 - k) == 1", "range"),
    ("players is «the p in players where p.number > 1»", "not-unique"),
]


def ways_to_write(steps):
    """The spec's `define` and `steps`, and each way to write the steps."""
    marked = next((number for number, step in enumerate(steps) if "«" in step), None)
    if marked is None:
        return {}, {}, {"inline": steps}
    before, (step, *after) = steps[:marked], steps[marked:]
    part = re.search("«(.*)»", step)[1]

    def saying(text):
        return [re.sub("«.*»", text, step), *after]

    ways = {"inline": before + saying(f"({part})"), "passed": before + saying(f"same({part})")}
    define, named = {"same(x)": "x"}, {}
    if not part.startswith("p."):  # which only its own sentence knows
        define["part"], named["rest(it)"] = part, "\n".join(saying("it"))
        ways["defined"] = before + saying("part")
        ways["named"] = [*before, f"let it be {part}", *saying("it")]
        ways["handed"] = [*before, f"do rest({part})"]
    return define, named, ways


def spec_of(case, expected):
    *steps, value = case.split("; ")
    result = (
        f"1 if ({value}) else 0"
        if isinstance(expected, bool) or re.match("some k|players is|.* < ", value)
        else value
    )
    define, named, ways = ways_to_write([*steps, f"set out to {result}"])
    sections = {
        "define": define,
        "steps": named,
        "actions": {way: {"do": "\n".join(its)} for way, its in ways.items()},
        "phases": {"turn": {"by": "player(1)", "actions": list(ways), "then": "finish with done"}},
    }
    return WORLD + yaml.safe_dump({key: its for key, its in sections.items() if its}, width=1000), ways


def on_the_reference(game, move):
    play = Play(game.ruleset)
    play.play(move)
    while chances := play.chances():
        play.play(chances[0][0])
    return play.fault.kind if play.fault else play.position.values["out", ()]


def compiled(game, move):
    try:
        state = game.initial_state().apply(move)
        while chances := state.chances():
            state = state.apply(chances[0][0])
    except RuleFault as fault:
        return fault.diagnostics[0].code
    return state.view().value("out")


CASES = [*NAMES_OF_CARDS, *COPIES, *NOTHING, *ORDER, *REPEATS, *PIECES, *NUMBERS]


@pytest.mark.parametrize(("case", "expected"), CASES)
def test_value(case, expected):
    text, ways = spec_of(case, expected)
    game = load_text(text, 3, {})
    for way in ways:
        assert (way, on_the_reference(game, way), compiled(game, way)) == (way, expected, expected)
