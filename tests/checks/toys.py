"""Two small, sound games, and a way to check a variant of one."""

import textwrap

import ribbit
from ribbit.checks.check import check

RACE = """
ribbit: 1
game: Race
players: 2..3
options:
  length: {default: 5, range: 3..300}
tracks:
  lane: {spaces: 0..length}
pieces:
  runner: {each: player, track: lane, start: 0}
counters:
  energy: {each: player, range: 0..2, start: 1}
define:
  spot: my.runner.space.number
actions:
  walk:
    do: advance my.runner by 1
  dash:
    require:
      fit: my.energy > 0
      room: spot + 2 <= length
    do:
      tire: subtract 1 from my.energy
      run: advance my.runner by 2
phases:
  turn: {by: players, actions: [walk, dash]}
flow: [{repeat: [turn]}]
endings:
  arrived:
    when: some p in players where p.spot == length
    winner: the p in players where p.spot == length
progress: spot
invariants:
  tireless: all p in players have p.energy <= 1
goals:
  tired: all p in players have p.energy == 0
examples:
  dash: {moves: [dash], then: spot == 2}
"""

DUEL = """
ribbit: 1
game: Duel
players: 2
options:
  top: {default: 4, range: 4..40}
  held: {default: 1, range: 1..9}
cards:
  blade: {with: {value: 1..top}, start: deck}
zones:
  deck: {seen_by: nobody}
  hand: {each: player, seen_by: owner}
  table: {each: player, seen_by: all}
actions:
  wait: {}
  taunt: {}
  play: {choose: card in my.hand, do: move card to my.table}
phases:
  dealing: {by: players, do: deal held from deck to my.hand}
  facing: {by: players, actions: [wait, taunt]}
  playing: {by: players, actions: [play]}
  judging: {do: finish with higher}
flow: [dealing, facing, playing, judging]
endings:
  higher: {winner: the p in players with highest p.table.value}
"""

REFILL_ONCE = """
ribbit: 1
variant: refill-once
of: frogger
text: The pool is refilled only in the turn that emptied it.
add:
  markers.was_stocked: {holds: flag}
  phases.stocktaking before turn:
    do: set was_stocked to pool is not empty
amend:
  phases.restock.when: old and was_stocked
retire: [pass, three-actions]
"""


def variant(write, base, changes="", players=None, **options):
    """The variant keeps none of the base's examples."""
    path = write(base)
    if changes:
        retired = "retire: [dash]\n" if base == RACE and "examples" not in changes else ""
        head = f"ribbit: 1\nvariant: broken\nof: game.yaml\n{retired}"
        path = write(head + textwrap.dedent(changes).lstrip("\n"), "broken.yaml")
    return ribbit.load(path, players, options=options)


def checked(game, max_states=100_000, **arguments):
    return check(game, max_states=max_states, engine="python", **arguments)


def faults(report):
    return [finding for finding in report.findings if finding.fault]


def pointed_at(place):
    return place.excerpt[place.column - 1 :]


def reloaded(record):
    """As a saved file would come back."""
    return ribbit.Record.parse(str(record))
