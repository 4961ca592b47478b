"""A record as an example, to paste into a spec."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import reduce

import yaml

from ribbit.errors import RuleFault
from ribbit.game.examples import set_up
from ribbit.game.record import Record
from ribbit.game.state import State

_WIDTH = 90


def as_example(
    record: Record, name: str = "found", then: Sequence[str] = (), given: Mapping[str, str] | None = None
) -> str:
    """An `examples:` section with these moves, how the game ends if it does, and the conditions in `then`.

    `given` has the keys that set up the position from which the moves were made.
    """
    game = record.game
    lines = [f"players: {game.players}"]
    # An example runs with the spec's own defaults, so it must name every option that differs.
    if changed := game.changed_options:
        lines.append(f"options: {_flow(changed)}")
    lines += (f"{key}: {json.dumps(text, ensure_ascii=False)}" for key, text in (given or {}).items())
    lines += _in_rows(record.moves)
    try:
        outcome = (
            reduce(State.apply, record.moves, set_up(game, given)) if given else record.replay()
        ).outcome
    except RuleFault:  # then the example fails until the rules are mended
        outcome = None
    if outcome:
        lines += [f"ending: {_item(outcome.ending)}", f"winners: {list(outcome.winners)}"]
    if then:
        lines += ["then:", *(f"  - {_item(condition)}" for condition in then)]
    return "\n".join(["examples:", f"  {_item(name)}:", *(f"    {line}" for line in lines), ""])


def _flow(value: object) -> str:
    return yaml.safe_dump(
        value, default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**30
    ).strip()


def _item(text: str) -> str:
    return _flow([text])[1:-1]


def _in_rows(moves: Sequence[str]) -> list[str]:
    """A move is never split over two lines."""
    rows = ["moves: ["]
    for index, move in enumerate(map(_item, moves)):
        if index:
            rows[-1] += ","
            rows += [" "] if len(rows[-1]) + len(move) > _WIDTH else []
        rows[-1] += f" {move}" if index else move
    return [*rows[:-1], f"{rows[-1]}]"]
