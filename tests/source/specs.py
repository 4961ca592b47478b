"""A small game to change, and ways to look at the result."""

from textwrap import dedent

import pytest

from ribbit.errors import SpecError
from ribbit.source.nodes import Scalar, Sequence

GAME = """\
ribbit: 1
game: Race
players: 2
options:
  length: {default: 9}
counters:
  steps: {each: player, range: 0..20}
define:
  far(p): p.steps > length
  near: {is: my.steps < 2, ruling: Two is not near.}
actions:
  walk:
    choose: n in 1..3
    require:
      fresh: near
    do: add n to my.steps
  rest:
    do:
      sit: say "sits"
      yawn: {do: say "yawns", text: Everyone yawns.}
phases:
  start: {}
  turn: {by: players, order: my.steps, actions: [walk, rest]}
flow: [start, {repeat: [turn]}]
endings:
  won: {when: some p in players where far(p)}
examples:
  walks: {moves: [walk 1]}
display:
  rest: {symbol: z}
"""


def write(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text), encoding="utf-8")
    return path


def data(node):
    """A node as plain lists, dicts and strings."""
    if isinstance(node, Scalar):
        return node.text
    if isinstance(node, Sequence):
        return [data(item) for item in node.items]
    return {key: data(value) for key, value in node.entries.items()}


def problems(function, *arguments):
    with pytest.raises(SpecError) as raised:
        function(*arguments)
    return raised.value.diagnostics
