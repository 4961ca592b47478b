"""A game as an OpenSpiel game. Importing this lets `pyspiel.load_game` find the name `ribbit`."""

from __future__ import annotations

import json
import math
import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast
from urllib.parse import quote, unquote

import numpy as np
import pyspiel  # type: ignore[import-not-found]

from ribbit import limits
from ribbit.adapters.history import MAX_STEPS, Arena, History
from ribbit.adapters.payoffs import payoffs, stakes
from ribbit.automaton.machine import Choice
from ribbit.display.board import draw_board
from ribbit.errors import Diagnostic, IllegalMove, Undecided, spec_error
from ribbit.game.game import Game, load
from ribbit.game.move import write_joint
from ribbit.game.record import Record
from ribbit.seats import index_of, of_seat, seat_at

# OpenSpiel saves a game as its name and parameters, and in those some characters have meanings of their own.
_PARAMETERS: dict[str, Any] = {
    "game": "",
    "players": 0,
    "variants": "",
    "options": "",
    "max_steps": MAX_STEPS,
}
_Type = pyspiel.GameType
_EFFORT = 20  # times that of `view.guess`, which has something to fall back on


def _parameters(game: Game, max_steps: int) -> dict[str, str | int]:
    given: dict[str, str | int] = {
        "game": quote(game.name),
        "players": game.players,
        "variants": "+".join(map(quote, game.variants)),
        "options": quote(json.dumps(dict(game.options))) if game.options else "",
        "max_steps": max_steps,
    }
    return {name: value for name, value in given.items() if value}


def _game_type(
    title: str, players: range, *, together: bool, chance: bool, hidden: bool, zero_sum: bool
) -> Any:
    return _Type(
        short_name="ribbit",
        long_name=title,
        dynamics=_Type.Dynamics.SIMULTANEOUS if together else _Type.Dynamics.SEQUENTIAL,
        chance_mode=_Type.ChanceMode.EXPLICIT_STOCHASTIC if chance else _Type.ChanceMode.DETERMINISTIC,
        information=_Type.Information.IMPERFECT_INFORMATION
        if hidden
        else _Type.Information.PERFECT_INFORMATION,
        utility=_Type.Utility.ZERO_SUM if zero_sum else _Type.Utility.GENERAL_SUM,
        reward_model=_Type.RewardModel.TERMINAL,
        max_num_players=players[-1],
        min_num_players=players[0],
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_PARAMETERS,
        default_loadable=False,
    )


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """Player 0 is seat 1."""

    def __init__(self, game: Game, max_steps: int) -> None:
        table = Arena(game, max_steps)
        at_stake = stakes(game)
        kind = _game_type(
            game.title,
            game.player_counts,
            together=game.players > 1 and any(phase.together for phase in game.rules.phases.values()),
            chance=table.chances.size > 0,
            hidden=game.secrets.any,
            zero_sum=at_stake.zero_sum,
        )
        info = pyspiel.GameInfo(
            num_distinct_actions=max(table.moves.size, 1),
            max_chance_outcomes=table.chances.size,
            num_players=game.players,
            min_utility=at_stake.least,
            max_utility=at_stake.most,
            utility_sum=0.0 if at_stake.zero_sum else None,
            max_game_length=max_steps,
        )
        super().__init__(kind, info, _parameters(game, max_steps))
        self.table = table

    def new_initial_state(self) -> SpielState:
        return SpielState(self, self.table.start)

    def make_py_observer(self, kind: Any = None, params: Mapping[str, object] | None = None) -> _Observer:
        private = kind.private_info if kind else pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params or private == pyspiel.PrivateInfoType.ALL_PLAYERS or (kind and not kind.public_info):
            message = "An observer sees what one seat sees, or only what is public."
            raise spec_error("bad-argument", message, None, "Ask for public_info, and give no parameters.")
        return _Observer(
            self.table, bool(kind and kind.perfect_recall), private != pyspiel.PrivateInfoType.NONE
        )

    def __reduce__(self) -> tuple[type[SpielGame], tuple[Game, int]]:
        return SpielGame, (self.table.game, self.table.max_steps)


class _Named(SpielGame):
    """What `pyspiel.load_game` makes. A function in this role would crash Python as it exits."""

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        values = {**_PARAMETERS, **parameters}
        variants = [unquote(name) for name in values["variants"].split("+") if name]
        options = json.loads(unquote(values["options"]) or "{}")
        super().__init__(
            load(unquote(values["game"]), values["players"] or None, variants, options), values["max_steps"]
        )


class SpielState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: SpielGame, played: History) -> None:
        super().__init__(game)
        self.played = played

    def current_player(self) -> int:
        if self.played.over:
            return int(pyspiel.PlayerId.TERMINAL)
        seats = self.played.state.to_move
        if len(seats) == 1:
            return index_of(seats[0])
        return int(pyspiel.PlayerId.SIMULTANEOUS if seats else pyspiel.PlayerId.CHANCE)

    def is_terminal(self) -> bool:
        return self.played.over

    def returns(self) -> list[float]:
        return payoffs(self.played.state)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(number, odds) for number, (_, odds) in self.played.chances().items()]

    def record(self) -> Record:
        """The game so far, secrets included, for `ribbit replay`."""
        return self.played.record()

    def resample_from_infostate(self, player: int, probability_sampler: Callable[[], float]) -> SpielState:
        """A game, at random, that looks to the player just as this one does."""
        view = self.played.state.view(seat_at(player))
        if view.guesser is None:
            return cast(SpielState, self.clone())
        found = view.guess_with_history(random.Random(probability_sampler()), effort=_EFFORT)
        if found is None or found.trail is None:
            message = f"No other game was found in time that fits all that player {player} has seen."
            raise Undecided(Diagnostic("no-guess", message, None, "Try again, with other random numbers."))
        state = SpielState(self.get_game(), self.played.table.start)
        for trail in list(found.trail.so_far())[-2::-1]:
            state._take(trail.step)
        return state

    def _take(self, step: Sequence[Choice]) -> None:
        played = self.played
        seats, actions = played.state.to_move, [int(pyspiel.INVALID_ACTION)] * played.table.game.players
        for seat, choice in zip(seats or (1,), step, strict=True):
            legal = played.legal(seat) if seats else {n: move for n, (move, _) in played.chances().items()}
            actions[index_of(seat)] = next(number for number, move in legal.items() if move.choice == choice)
        self.apply_actions(actions) if len(seats) > 1 else self.apply_action(max(actions))

    def _legal_actions(self, player: int) -> list[int]:
        if player == pyspiel.PlayerId.SIMULTANEOUS:
            return list(range(math.prod(len(self.played.legal(seat)) for seat in self.played.state.to_move)))
        return list(self.played.legal(seat_at(player)))

    def _split(self, joint: int) -> list[int]:
        """One number can stand for everyone's actions, with player 0's as its lowest digit."""
        played, rest = self.played, joint
        actions = [int(pyspiel.INVALID_ACTION)] * played.table.game.players
        for seat in played.state.to_move:
            legal = list(played.legal(seat))
            rest, place = divmod(rest, len(legal))
            actions[index_of(seat)] = legal[place]
        if rest:
            message = f"Action {joint} is not one of the joint actions here."
            raise IllegalMove(Diagnostic("illegal-move", message, None, "Choose among the legal actions."))
        return actions

    def apply_action(self, action: int) -> None:
        """A joint action goes into the history as each player's own, as in OpenSpiel's games."""
        if self.is_simultaneous_node():
            self.apply_actions(self._split(action))
        else:
            super().apply_action(action)

    def _apply_action(self, action: int) -> None:
        seats = self.played.state.to_move
        if len(seats) > 1 and not self.played.over:
            self._apply_actions(self._split(action))
        else:
            self.played = self.played.after([self.played.move(seats[0] if seats else None, action)])

    def _apply_actions(self, actions: Sequence[int]) -> None:
        """The actions of seats that are not asked are passed over."""
        played = self.played
        if len(actions) != played.table.game.players or not played.state.to_move:
            message = "`apply_actions` takes one action for each player, where players are to move."
            raise IllegalMove(Diagnostic("illegal-move", message, None, "For chance, use `apply_action`."))
        self.played = played.after(
            [played.move(seat, of_seat(actions, seat)) for seat in played.state.to_move]
        )

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.SIMULTANEOUS:
            actions = self._split(action)
            return write_joint(
                self.played.move(seat, of_seat(actions, seat)) for seat in self.played.state.to_move
            )
        table, seat = self.played.table, None if player == pyspiel.PlayerId.CHANCE else seat_at(player)
        numbering = table.moves if seat else table.chances
        if numbering.fixed and 0 <= action < numbering.size:
            return str(table.game.move_of(max(player, 0), numbering.choice(action)))
        return str(self.played.move(seat, action))

    def __str__(self) -> str:
        return ", ".join(self.record().moves)


class _Observer:
    """What OpenSpiel calls a PyObserver. With perfect recall it has only a string."""

    def __init__(self, table: Arena, recall: bool, private: bool) -> None:
        self._encoding, self._recall, self._private = table.encoding, recall, private
        self.tensor = None if recall else np.zeros(table.encoding.size, np.float32)
        self.dict = {} if recall else {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = self._encoding.tensor(state.played.state.view(self._seat(player)))

    def string_from(self, state: SpielState, player: int) -> str:
        seat, position = self._seat(player), state.played.state
        if self._recall:
            return state.played.recall(seat)
        return f"{draw_board(position, seat).plain}\n[{self._encoding.digest(position.view(seat))}]"

    def _seat(self, player: int) -> int | None:
        return seat_at(player) if self._private else None


pyspiel.register_game(
    _game_type(
        "Ribbit", range(1, limits.PLAYERS + 1), together=True, chance=True, hidden=True, zero_sum=False
    ),
    _Named,
)
