"""A PettingZoo AEC environment for two players. Needs `gomokit[pettingzoo]`."""

from __future__ import annotations

import operator
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from gomokit import _core
from gomokit._core import Board, IllegalMoveError, plane_names
from gomokit._support import inputs, starts
from gomokit._support.attributes import CheckedAttributes, fixed
from gomokit._support.extras import needs
from gomokit._support.setting import Setting
from gomokit._support.stored import stored
from gomokit.agents import Engine
from gomokit.envs._base import FIXED_OPTIONS, RENDER_MODES, known_options, rendered

with needs("pettingzoo"):
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

__all__ = ["env", "raw_env"]

_PHASES = ["place", "swap", "announce", "offer", "keep"]
_OFFERS_LEFT = [1, 2, 4, 8]
_OPENING_PLANES = [
    "offered",
    *(f"phase_{phase}" for phase in _PHASES),
    *(f"offers_left_{digit}" for digit in _OFFERS_LEFT),
]


def env(*arguments: Any, **options: Any) -> Any:
    """A `raw_env` inside PettingZoo's check that it is used in the right order."""
    return OrderEnforcingWrapper(raw_env(*arguments, **options))


@stored("gomokit.pettingzoo")
class raw_env(CheckedAttributes, AECEnv):
    """A game between "player_0" and "player_1". The options are those of `gomokit.Env`.

    `opening_rule` is `None`, "swap", "swap2", "rif", "soosyrv8", "taraguchi10", "pro" or
    "long_pro". A point's action places a stone, offers a fifth move or keeps one. `S*S` takes Black
    and `S*S + 1` White; `S*S + 2` chooses swap2's two more stones or Taraguchi's ten offers; and
    `S*S + 2 + n` announces `n` offers.

    `opening_planes` adds planes that show the phase and the offers. By default it does so under
    every opening rule but swap and swap2, whose masks say all there is to know.
    """

    metadata = {  # noqa: RUF012
        "name": "gomokit_v0",
        "render_modes": ["human", *RENDER_MODES],
        "render_fps": 4,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rule: str = "freestyle",
        size: int | None = None,
        planes: str | Sequence[str] = "stones",
        dtype: DTypeLike = np.uint8,
        opening: starts.Opening = None,
        opening_rule: str | None = None,
        illegal: str = "lose",
        render_mode: str | None = None,
        *,
        opening_planes: bool | None = None,
    ) -> None:
        super().__init__()
        inputs.check_choice("illegal", illegal, ["lose", "raise"])
        inputs.check_choice("render_mode", render_mode, [None, "human", *RENDER_MODES])
        if opening_rule and opening is not None:
            raise ValueError(f"{opening_rule} needs an empty board and a five-in-a-row rule")
        self._opening_rule, self._illegal, self.render_mode = opening_rule, illegal, render_mode
        self._begin(Board(rule=rule, size=size))
        self._start = starts.for_environment(opening, Setting.of(self.board), None)
        self._planes, self._dtype = plane_names(planes, rule), dtype
        by_default = opening_rule not in (None, "swap", "swap2")
        self._shows_opening = by_default if opening_planes is None else bool(opening_planes)
        self._rng = np.random.default_rng()
        self.possible_agents = ["player_0", "player_1"]
        shape, actions = self._planes_for(0).shape, self._action_count
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(actions) for agent in self.possible_agents
        }
        scalar: type[Any] = np.dtype(dtype).type
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, shape, scalar),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    @property
    def board(self) -> Board:
        """A copy of the current board."""
        return self._game.board

    @property
    def phase(self) -> str:
        """What is due: "place", "swap", "announce", "offer" or "keep", and at last "play"."""
        return self._game.phase

    @property
    def offers(self) -> list[str]:
        """The names of the fifth moves on offer."""
        return list(map(self.board.name, self._game.offers))

    @property
    def plane_names(self) -> list[str]:
        return [*self._planes, *(_OPENING_PLANES if self._shows_opening else [])]

    def engine_action(self, engine: Engine | None = None) -> int:
        """What the built-in engine would do as the agent that is to act, in any phase."""
        if not isinstance(engine := engine or Engine(), Engine):
            raise TypeError(f"expected a gomokit.agents.Engine, not {engine!r}")
        return self._game.plan(engine._native())[0]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts a new game, from `options["board"]` if that is given."""
        setting = Setting.of(self.board)
        start = known_options(options, ["board"]).get("board")
        rng = self._rng if seed is None else np.random.default_rng(inputs.seed(seed))
        if start is None:
            [start] = _core.opening_boards(setting, self._start, [int(rng.integers(2**63))], 1)
        if (start := starts.board("board", start, setting)).is_over:
            raise ValueError("the board ends the game")
        self._begin(start)
        self._rng, self._is_over = rng, False
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._pass_the_turn()

    def observe(self, agent: str) -> dict[str, Any]:
        """ "own" planes are the agent's; until the colours are settled, the next stone's."""
        player, mask = self.possible_agents.index(agent), np.zeros(self._action_count, np.int8)
        if player == self._game.actor and not self._is_over:
            if self.phase == "play":
                mask[: self.board.size**2] = self.board.legal_mask()
            else:
                mask[self._game.legal_actions()] = 1
        return {"observation": self._planes_for(player), "action_mask": mask}

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        last = self._action_count - 1
        if isinstance(action, bool) or not 0 <= operator.index(action) <= last:
            raise IllegalMoveError(f"an action is an integer from 0 to {last}, not {action!r}")
        loser, fault = None, None
        try:
            self._act(operator.index(action))
        except IllegalMoveError as error:
            if self._illegal == "raise":
                raise
            loser, fault = agent, str(error)
        for player, name in enumerate(self.possible_agents):
            if self.board.winner not in (None, self._game.color(player)):
                loser = name
        self._is_over = self.board.is_over or loser is not None
        self._cumulative_rewards[agent] = 0.0
        for name in self.agents:
            self.rewards[name] = 0.0 if loser is None else -1.0 if name == loser else 1.0
            self.terminations[name] = self._is_over
        self._accumulate_rewards()
        self._pass_the_turn()
        if fault:
            self.infos[agent]["illegal_move"] = fault
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        picture = rendered(self.board, self.render_mode)
        return print(picture) if self.render_mode == "human" else picture

    def close(self) -> None:
        """There is nothing to release."""

    def _refusal(self, name: str) -> str | None:
        return fixed(self, name) if name in FIXED_OPTIONS else None

    def __getstate__(self) -> dict[str, Any]:
        """The native game is made again from its start and its actions."""
        return {**vars(self), "_game": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        actions = self._actions
        self._begin(self._first_board)
        for action in actions:
            self._act(action)

    def _begin(self, board: Board) -> None:
        self._game = _core.OpeningGame(board, self._opening_rule)
        self._first_board, self._action_count = board, self._game.action_count
        self._actions: list[int] = []

    def _act(self, action: int) -> None:
        self._game = self._game.after(action)
        self._actions.append(action)

    def _planes_for(self, player: int) -> NDArray[Any]:
        game, board, names = self._game, self.board, self._planes
        if game.color(player) not in (None, board.to_move):
            names = [_from_the_other_side(name) for name in names]
        planes = board.planes(names, self._dtype)
        if not self._shows_opening:
            return planes
        added = np.zeros((len(_OPENING_PLANES), board.size**2), planes.dtype)
        added[0, game.offers] = 1
        flags = [game.phase == phase for phase in _PHASES]
        added[1:] = np.array([*flags, *(game.offers_left & n > 0 for n in _OFFERS_LEFT)])[:, None]
        return np.concatenate([planes, added.reshape(-1, board.size, board.size)])

    def _pass_the_turn(self) -> None:
        self.agent_selection = self.possible_agents[self._game.actor]
        info = _TextInfo if "torchrl.envs.libs.pettingzoo" in sys.modules else dict
        self.infos: dict[str, dict[str, Any]] = {
            name: info(color=self._game.color(player)) for player, name in enumerate(self.agents)
        }


class _TextInfo(dict[str, Any]):
    """TorchRL makes a tensor of each of an info's `items`, and these are all text."""

    def items(self) -> Any:
        return []

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def _from_the_other_side(plane: str) -> str:
    side, *rest = plane.partition("_")
    return "".join([{"own": "opponent", "opponent": "own"}.get(side, side), *rest])
