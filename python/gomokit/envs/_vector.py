"""Many games as one Gymnasium vector environment."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from gomokit._core import Board
from gomokit._support import inputs
from gomokit._support.starts import Opening
from gomokit._support.stored import stored
from gomokit.envs._base import RENDER_MODES, BaseEnv, Opponent, Step, known_options, rendered

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray

    Info: TypeAlias = dict[str, Any]

_RESET_OPTIONS = ["reset_mask", "board", "boards"]


@stored()
class VectorEnv(BaseEnv, gymnasium.vector.VectorEnv[Any, Any, Any]):
    """`num_envs` games stepped together in native code. The game options are those of `Env`.

    Args:
        threads: The most threads to use; by default every core this process may use.
        autoreset_mode: A `gymnasium.vector.AutoresetMode`, its value or its name.
        copy: If False, each step overwrites the observations and masks of the one before.

    After `reset(seed=s)`, game `i` is the game of an `Env` after `reset(seed=s + i)`.

    >>> envs = VectorEnv(64, "renju", opponent=None)
    >>> planes, info = envs.reset(seed=0)
    >>> planes, rewards, terminated, truncated, info = envs.step(envs.sample_actions())
    >>> planes.shape, info["action_mask"].shape
    ((64, 4, 15, 15), (64, 225))
    """

    metadata = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "render_fps": 4,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int,
        rule: str = "freestyle",
        size: int | None = None,
        opponent: Opponent = "blocker",
        color: str = "black",
        planes: str | Sequence[str] = "stones",
        dtype: DTypeLike = np.uint8,
        observation: str = "planes",
        opening: Opening = None,
        illegal: str = "lose",
        render_mode: str | None = None,
        *,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        max_moves: int | None = None,
    ) -> None:
        native = {"planes": planes, "dtype": dtype, "threads": threads, "max_moves": max_moves}
        game = rule, size, opponent, color, observation, opening, illegal, render_mode
        self._set_up(inputs.count("num_envs", num_envs, least=1), *game, native | {"copy": copy})
        vars(self)["num_envs"] = int(num_envs)
        self.autoreset_mode = autoreset_mode
        actions = self._games.shape[1] ** 2
        self.single_observation_space = self._observation_space()
        self.observation_space = self._observation_space(self.num_envs)
        self.single_action_space = gymnasium.spaces.Discrete(actions)
        self.action_space = gymnasium.spaces.MultiDiscrete(np.full(self.num_envs, actions))

    @property
    def boards(self) -> list[Board]:
        """Copies of the current boards."""
        return self._games.boards()

    @property
    def autoreset_mode(self) -> AutoresetMode:
        return AutoresetMode(self.metadata["autoreset_mode"])

    @autoreset_mode.setter
    def autoreset_mode(self, mode: AutoresetMode | str) -> None:
        mode = _autoreset_mode(mode)
        vars(self)["metadata"] = {**self.metadata, "autoreset_mode": mode}
        self._resets_next = mode is AutoresetMode.NEXT_STEP
        self._resets_at_once = mode is AutoresetMode.SAME_STEP
        self._drop_old_opponents()

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, Info]:
        """Restarts every game, or those of `options["reset_mask"]`.

        `options["boards"]` has a start for each game, where `None` is the usual opening;
        `options["board"]` is one start for all.
        """
        games, asked = self._games, known_options(options, _RESET_OPTIONS)
        chosen, seeds = self._reset_mask(asked), self._seeds(seed)
        boards = self._starts(asked, chosen)
        sampler_seed = next((seed for seed in seeds if seed is not None), None)
        if sampler_seed is not None:
            super().reset(seed=sampler_seed)
        if not games.started:
            *drawn, spare = self.np_random.integers(2**63, size=self.num_envs + 1).tolist()
            seeds = [new if seed is None else seed for seed, new in zip_longest(seeds, drawn)]
            sampler_seed = spare if sampler_seed is None else sampler_seed
        rows = zip_longest(chosen, seeds, boards)
        restarts = [(seed, board) if is_chosen else None for is_chosen, seed, board in rows]
        started = self._restart(restarts)
        if sampler_seed is not None:
            games.seed_sampler(sampler_seed)
        return started

    def step(self, actions: ArrayLike) -> Step:
        return self._step(actions)

    def _after_step(self, call: int, step: Step) -> Step:
        observations, rewards, terminated, truncated, info = step
        if not self._resets_at_once or not (ended := terminated | truncated).any():
            return step
        finals = _finals(observations, info, ended)
        observations, *_, info = self._with_replies(self._games.reset_done, call)
        return observations, rewards, terminated, truncated, info | finals

    def sample_actions(self) -> NDArray[np.int64]:
        """A uniformly random legal action for each game, following the seed given to `reset`."""
        return self._games.sample_actions()

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions as `(N, S*S)` bool."""
        return self._games.action_masks()

    def render(self) -> Any:
        mode = self.render_mode
        return None if mode is None else tuple(rendered(board, mode) for board in self.boards)

    def _seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        if seed is None:
            return []
        if not isinstance(seed, Sequence | np.ndarray):
            first = inputs.seed(seed)
            return [(first + index) % 2**64 for index in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise ValueError(f"expected one seed or {self.num_envs}, not {len(seed)}")
        return [None if one is None else inputs.seed(one) for one in seed]

    def _starts(self, options: Mapping[str, Any], chosen: list[bool]) -> list[Board | None]:
        board, boards = options.get("board"), options.get("boards")
        if boards is None:
            return [self._start("board", board)] * self.num_envs
        if board is not None:
            raise ValueError("give the option board or boards, not both")
        if isinstance(boards, str | Board):
            raise TypeError("boards must list a board for each game; for one start, give board")
        boards = list(boards)
        if len(boards) == sum(chosen):
            given = iter(boards)
            boards = [next(given) if is_chosen else None for is_chosen in chosen]
        if len(boards) != self.num_envs:
            raise ValueError(f"boards must have {self.num_envs} entries, not {len(boards)}")
        return [self._start(f"board {index}", one) for index, one in enumerate(boards)]

    def _reset_mask(self, options: Mapping[str, Any]) -> list[bool]:
        if "reset_mask" not in options:
            return [True] * self.num_envs
        mask = inputs.as_array("reset_mask", options["reset_mask"])
        if mask.dtype != np.bool_:
            raise TypeError(f"reset_mask must be bool, not {mask.dtype}")
        if mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must have shape ({self.num_envs},), not {mask.shape}")
        if not (self._games.started or mask.all()):
            raise ValueError("the first reset must start every game")
        chosen: list[bool] = mask.tolist()
        return chosen


def _finals(observations: Any, info: Info, ended: NDArray[np.bool_]) -> Info:
    """Copies of what the games that ended showed last, as Gymnasium lays them out."""
    indices = np.flatnonzero(ended)
    final_observations = np.empty(len(ended), object)
    for index in indices.tolist():
        if isinstance(observations, dict):
            final = {key: rows[index].copy() for key, rows in observations.items()}
        else:
            final = observations[index].copy()
        final_observations[index] = final
    final_info = dict(info)
    for key in info.keys() & {"action_mask", "to_move", "opponent"}:
        final_info[key] = np.zeros(info[key].shape, info[key].dtype)
        final_info[key][indices] = info[key][indices]
        final_info[f"_{key}"] = ended & info[f"_{key}"]
    return {
        "final_obs": final_observations,
        "_final_obs": ended.copy(),
        "final_info": final_info,
        "_final_info": ended.copy(),
    }


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    for known in AutoresetMode:
        if mode in (known, known.value, known.name, known.name.lower()):
            return known
    raise ValueError(
        f"autoreset_mode must be one of {[m.value for m in AutoresetMode]}, not {mode!r}"
    )
