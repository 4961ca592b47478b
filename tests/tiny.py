"""Builds small games for tests, from the parts that matter to each."""

import textwrap

import pytest

import ribbit

_DEFAULTS = {
    "players": "players: 2",
    "actions": "actions:\n  wait: {}",
    "phases": "phases:\n  turn: {by: players, actions: [wait]}",
    "flow": "flow: [{repeat: [turn]}]",
    "endings": "endings:\n  over: {}",
}


def spec(text=""):
    """The given sections come first, so that their line numbers are plain to see."""
    text = textwrap.dedent(text).strip("\n")
    keys = {line.partition(":")[0] for line in text.splitlines()}
    rest = [lines for key, lines in _DEFAULTS.items() if key not in keys]
    return "\n".join([text, *rest, "ribbit: 1", "game: Tiny", ""])


def doing(steps, components=""):
    """A spec whose action `go` runs these steps."""
    steps = textwrap.indent(textwrap.dedent(steps).strip("\n"), " " * 6)
    rules = f"actions:\n  go:\n    do: |\n{steps}\nphases:\n  turn: {{by: players, actions: [go]}}\n"
    return spec(rules + textwrap.dedent(components))


def play(game, *moves):
    state = game.initial_state()
    for move in moves:
        state = state.apply(move)
    return state


def texts(moves):
    return [str(move) for move in moves]


def errors_of(path, **arguments):
    with pytest.raises(ribbit.SpecError) as caught:
        ribbit.load(path, **arguments)
    return caught.value.diagnostics


def pointed_at(diagnostic):
    """The source from the error's column on."""
    return diagnostic.place.excerpt[diagnostic.place.column - 1 :]
