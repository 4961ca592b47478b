"""A record as an example, to paste into a spec."""

from __future__ import annotations

from collections.abc import Sequence

import yaml

from ribbit.errors import RuleFault
from ribbit.game.game import Game
from ribbit.game.record import Record

_WIDTH = 100


def as_example(record: Record, name: str = "found", then: Sequence[str] = ()) -> str:
    """An `examples:` section with these moves, how the game ends if it does, and the conditions in `then`."""
    game = record.game
    example: dict[str, object] = {"players": game.players}
    # An example runs with the spec's own defaults, so it must name every option that differs.
    usual = Game(game.spec, game.rules, game.players, {}).options
    if changed := {option: value for option, value in game.options.items() if value != usual[option]}:
        example["options"] = changed
    example["moves"] = list(record.moves)
    try:
        outcome = record.replay().outcome
    except RuleFault:  # then the example fails until the rules are mended
        outcome = None
    if outcome:
        example |= {"ending": outcome.ending, "winners": list(outcome.winners)}
    if then:
        example["then"] = then[0] if len(then) == 1 else list(then)
    return yaml.safe_dump(
        {"examples": {name: example}},
        default_flow_style=None,
        sort_keys=False,
        allow_unicode=True,
        width=_WIDTH,
    )
