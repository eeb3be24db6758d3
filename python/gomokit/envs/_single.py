"""One game as a Gymnasium environment."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np

from gomokit._core import Board
from gomokit._support import inputs
from gomokit._support.starts import Opening
from gomokit._support.stored import stored
from gomokit.envs._base import RENDER_MODES, BaseEnv, Opponent, known_options, rendered

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray


@stored()
class Env(BaseEnv, gymnasium.Env[Any, Any]):
    """One game against an opponent, or in self-play. An action is one stone.

    Args:
        rule: A rule's name, such as "freestyle", "renju", "connect6" or "three_in_a_row".
        size: The board's side; by default the rule's usual one.
        opponent: An agent's name, a callable `board -> action`, or `None` for self-play.
        color: The player's colour against an opponent: "black", "white" or "random".
        planes: A plane set's name or a list of plane names. Planes are the mover's.
        dtype: uint8 or float32.
        observation: "planes", or "dict" for `{"observation", "action_mask"}`.
        opening: `None`, a number of random central stones, boards or move strings, or "balanced".
        illegal: "lose" ends the game with -1 and `info["illegal_move"]`; "raise" raises.
        render_mode: `None`, "ansi" or "rgb_array".
        threads: The most threads for finding "balanced" openings, and for the opponent.
        max_moves: An episode is truncated once its board has so many moves, its opening included,
            and the opponent has replied.

    The reward goes to the side that just acted: +1 for a win, -1 for a loss, otherwise 0.

    >>> env = Env("renju", opponent="greedy")
    >>> planes, info = env.reset(seed=0)
    >>> planes, reward, terminated, truncated, info = env.step(112)
    >>> planes.shape, reward, int(info["action_mask"].sum())
    ((4, 15, 15), 0.0, 223)
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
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
        max_moves: int | None = None,
    ) -> None:
        native = {"planes": planes, "dtype": dtype, "threads": threads, "max_moves": max_moves}
        game = rule, size, opponent, color, observation, opening, illegal, render_mode
        self._set_up(None, *game, native | {"copy": True})
        self.observation_space = self._observation_space()
        self.action_space = gymnasium.spaces.Discrete(self._setting.size**2)

    @property
    def board(self) -> Board:
        """A copy of the current board."""
        return self._games.boards()[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts a new episode, from `options["board"]` if that is given."""
        start = self._start("board", known_options(options, ["board"]).get("board"))
        if seed is not None:
            seed = inputs.seed(seed)
            super().reset(seed=seed)
        elif not self._games.started:
            seed = int(self.np_random.integers(2**63))
        return self._restart([(seed, start)])

    # A method that called it would add a tenth to a step's time.
    step = BaseEnv._step

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions as `(S*S,)` bool."""
        mask: NDArray[np.bool_] = self._games.action_masks()[0]
        return mask

    def render(self) -> Any:
        return rendered(self.board, self.render_mode)
