"""A game as a PettingZoo environment."""

from __future__ import annotations

import random
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from ribbit.adapters.history import Arena, History
from ribbit.adapters.payoffs import payoffs
from ribbit.display.board import draw_board
from ribbit.errors import Diagnostic, IllegalMove, spec_error
from ribbit.game.game import Game
from ribbit.game.move import Move
from ribbit.game.record import Record
from ribbit.seats import index_of, seat_at

Observation = dict[str, Any]


class Environment(AECEnv):  # type: ignore[misc]
    """Agent `player_0` is seat 1. Chance falls inside `reset` and `step`.

    Seats that choose at once are asked one by one, and nothing shows until the last has chosen. PettingZoo
    allows no game to end before its first action, so where one would, `player_0` must first `wait`.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "ribbit",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, game: Game, max_steps: int, render_mode: str | None) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            message = f"There is no render mode {render_mode!r}."
            raise spec_error("bad-argument", message, None, "Use 'ansi' or 'human'.")
        self.render_mode = render_mode
        self._table = Arena(game, max_steps)
        self._wait = self._table.moves.size
        self._rng = random.Random()
        self.possible_agents = [f"player_{seat_index}" for seat_index in range(game.players)]
        self.action_spaces = {agent: spaces.Discrete(self._wait + 1) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (self._table.encoding.size,), np.float32),
                action_mask=spaces.Box(0, 1, (self._wait + 1,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.reset()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng.seed(int(seed))
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._chosen: list[Move] = []
        first = self._past_chance(self._table.start)
        self._foregone = first if first.over else None
        self._history = self._table.start if first.over else first
        self._select()

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        number, history = -1 if action is None else int(action), self._history
        if not self._foregone:
            chosen = [*self._chosen, history.move(self._seat(agent), number)]
            if len(chosen) == len(history.state.to_move):
                history, chosen = self._past_chance(history.after(chosen)), []
            self._history, self._chosen = history, chosen
        elif number == self._wait:
            self._history, self._foregone = self._foregone, None
        else:
            raise IllegalMove(Diagnostic("illegal-move", f"Only action {self._wait}, to wait, is legal now."))
        if self._history.over:
            self.rewards = dict(zip(self.agents, payoffs(self._history.state), strict=True))
            self.terminations = dict.fromkeys(self.agents, self._history.finished)
            self.truncations = dict.fromkeys(self.agents, not self._history.finished)
            self._accumulate_rewards()
        self._select()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        mask = np.zeros(self._wait + 1, np.int8)
        mask[list(self.moves(agent))] = 1
        view = self._history.state.view(self._seat(agent))
        return {"observation": self._table.encoding.tensor(view), "action_mask": mask}

    def moves(self, agent: str) -> dict[int, str]:
        """The agent's legal actions, each with its move as Ribbit writes it."""
        if agent != self.agent_selection:
            return {}
        if self._foregone:
            return {self._wait: "wait"}
        return {number: str(move) for number, move in self._history.legal(self._seat(agent)).items()}

    def record(self) -> Record:
        """The game so far, secrets included, for `ribbit replay`."""
        return self._history.record()

    def render(self) -> str | None:
        """The board as a spectator sees it."""
        board = draw_board(self._history.state).plain
        if self.render_mode != "human":
            return board
        print(board, end="\n\n")
        return None

    def close(self) -> None:
        """Nothing is held open."""

    def _seat(self, agent: str) -> int:
        return seat_at(self.possible_agents.index(agent))

    def _select(self) -> None:
        waiting = () if self._foregone or self._history.over else self._history.state.to_move
        self.agent_selection = self.possible_agents[index_of(waiting[len(self._chosen)]) if waiting else 0]

    def _past_chance(self, history: History) -> History:
        while chances := history.chances():
            moves, weights = zip(*chances.values(), strict=True)
            history = history.after(self._rng.choices(moves, weights))
        return history
