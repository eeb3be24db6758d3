"""The games as pure functions for JAX, with the conventions of pgx.

On the CPU, XLA calls the core directly. Other devices step in JAX operations, and call back to the
host only for the pattern planes.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gomokit import _core
from gomokit._core import Board
from gomokit._support import inputs, starts
from gomokit._support.extras import needs
from gomokit._support.setting import Setting

with needs("jax"):
    import jax
    import jax.numpy as jnp

from gomokit.jax import _rules
from gomokit.jax._batching import by_platform, for_all_games, varying_as
from gomokit.jax._rules import Position, Stepped

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["Env", "State"]

_TARGET = "gomokit_step"
jax.ffi.register_ffi_target(_TARGET, _core.xla_step(), platform="cpu")


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class State:
    """One game, as a pytree. Under `vmap`, each array has a batch axis in front.

    Attributes:
        current_player: The mover's id, 0 or 1, as int32. An id is not a colour.
        observation: The mover's planes, `(S, S, C)` bool.
        rewards: What the last step paid to each id, `(2,)` float32.
        terminated: Whether the game has ended.
        truncated: False, unless you set it with `replace`, which stops the game.
        legal_action_mask: `(S*S,)` bool. All true after the end, so that a softmax stays defined.
    """

    current_player: jax.Array
    observation: jax.Array
    rewards: jax.Array
    terminated: jax.Array
    truncated: jax.Array
    legal_action_mask: jax.Array
    # pgx's wrappers reset this by name.
    _step_count: jax.Array
    # The stones, the mover's sign with the stones left in its turn, and the latest actions.
    _grid: jax.Array
    _turn: jax.Array
    _recent: jax.Array

    def replace(self, **changes: Any) -> State:
        return dataclasses.replace(self, **changes)


@dataclasses.dataclass(frozen=True, init=False)
class Env:
    """A game for two players whose `init` and `step` work under `jit`, `vmap` and `scan`.

    >>> env = Env("renju")
    >>> state = env.step(env.init(jax.random.key(0)), 112)
    >>> state.observation.shape, int(state.legal_action_mask.sum())
    ((15, 15, 4), 224)
    """

    rule: str
    size: int
    planes: tuple[str, ...]

    def __init__(
        self, rule: str = "renju", size: int | None = None, planes: str | Sequence[str] = "stones"
    ) -> None:
        board = Board(rule=rule, size=size)
        names = tuple(_core.plane_names(inputs.planes(planes), rule))
        vars(self).update(rule=board.rule, size=board.size, planes=names)

    @property
    def id(self) -> str:
        """The rule and the board, such as `renju_15x15`."""
        return f"{self.rule}_{self.size}x{self.size}"

    @property
    def version(self) -> str:
        """Changes only if the same actions would give other states."""
        return "v0"

    @property
    def num_players(self) -> int:
        return 2

    @property
    def num_actions(self) -> int:
        return self.size**2

    @property
    def observation_shape(self) -> tuple[int, int, int]:
        return self.size, self.size, len(self.planes)

    def init(self, key: jax.Array) -> State:
        """The empty board. `key` decides which id plays Black."""
        state = self.from_board(Board(rule=self.rule, size=self.size))
        black = jax.random.bernoulli(key).astype(jnp.int32)
        return varying_as(black, state.replace(current_player=black))

    def step(self, state: State, action: jax.typing.ArrayLike, key: object = None) -> State:
        """Places one stone. An illegal action loses. After the end, a step only clears the rewards.

        The games have no chance, so `key` is not used; pgx's wrappers pass one.
        """
        is_on_host = isinstance(action, np.ndarray | np.integer) or type(action) is int
        if is_on_host and np.asarray(action).dtype.kind in "iu":
            # JAX would wrap a 64-bit integer, perhaps onto the board.
            action = np.where((action >= 0) & (action < self.num_actions), action, -1)  # type: ignore[operator]
        actions = jnp.asarray(action)
        if not jnp.issubdtype(actions.dtype, jnp.integer):
            raise TypeError(f"an action must be an integer, not {actions.dtype}")
        if actions.shape != (batch := self._batch_shape(state)):
            raise ValueError(f"the action must have shape {batch}, not {actions.shape}")
        after: State = _step(self, state, actions)
        return after

    def observe(self, state: State, player_id: jax.typing.ArrayLike | None = None) -> jax.Array:
        """The mover's planes, or those that `player_id` would have if the move were its own."""
        batch = self._batch_shape(state)
        if player_id is None:
            return state.observation
        if not isinstance(player_id, jax.core.Tracer) and not np.isin(player_id, (0, 1)).all():
            raise ValueError(f"a player's id is 0 or 1, not {player_id!r}")
        planes: jax.Array = _observe(self, state, jnp.broadcast_to(player_id, batch))
        return planes

    def from_board(self, board: Board) -> State:
        """The state of any position, such as an opening. Black has the id 0."""
        board = starts.board("the board", board, Setting(self.rule, self.size))
        played = [-1 if move == "pass" else board.action(move) for move in board.moves]
        recent = np.array(([-1] * _core.RECENT_MOVES + played)[-_core.RECENT_MOVES :], np.int16)
        turn = np.array([1 if board.to_move == "black" else -1, board.stones_left], np.int8)
        grid, _, _, observation, mask, _ = self._on_host(
            board.to_array(), turn, recent, np.int32(-1)
        )
        return State(
            current_player=jnp.int32(board.to_move == "white"),
            observation=jnp.asarray(observation),
            rewards=jnp.zeros(2, jnp.float32),
            terminated=jnp.bool_(board.is_over),
            truncated=jnp.bool_(False),
            legal_action_mask=jnp.asarray(mask | board.is_over),
            _step_count=jnp.int32(0),
            _grid=jnp.asarray(grid),
            _turn=jnp.asarray(turn),
            _recent=jnp.asarray(recent),
        )

    def to_board(self, state: State) -> Board:
        """One game's position, as set-up stones, to show or analyse. Not for use under `jit`."""
        if jnp.shape(state._grid) != (self.size, self.size):
            raise ValueError(f"expected the state of one game of {self}; index a batch first")
        black, white = (np.flatnonzero(np.asarray(state._grid) == sign) for sign in (1, -1))
        mover, stones_left = state._turn.tolist()
        return Board.from_stones(black, white, mover, self.rule, self.size, stones_left)

    def _batch_shape(self, state: State) -> tuple[int, ...]:
        batch = jnp.shape(state.terminated)
        if jnp.shape(state.observation) != (*batch, *self.observation_shape):
            raise ValueError(f"the state is not one of {self}")
        return batch

    @property
    def _setting(self) -> str:
        return " ".join([self.rule, str(self.size), *self.planes])

    def _outputs(self, batch: tuple[int, ...]) -> list[jax.ShapeDtypeStruct]:
        """The fields of `Stepped`."""
        rows: list[tuple[tuple[int, ...], Any]] = [
            ((self.size, self.size), np.int8),
            ((2,), np.int8),
            ((_core.RECENT_MOVES,), np.int16),
            (self.observation_shape, np.bool_),
            ((self.num_actions,), np.bool_),
            ((2,), np.int8),
        ]
        return [jax.ShapeDtypeStruct((*batch, *shape), dtype) for shape, dtype in rows]

    def _on_host(self, *arrays: Any) -> list[NDArray[Any]]:
        flat = _core.step_arrays(self._setting, *(np.asarray(array).ravel() for array in arrays))
        outputs = zip(flat, self._outputs(np.shape(arrays[-1])), strict=True)
        return [array.view(kind.dtype).reshape(kind.shape) for array, kind in outputs]

    def _place(self, before: Position, actions: jax.Array) -> Stepped:
        """An action of -1 places no stone. Any other must be legal."""
        routes = {"cpu": self._by_ffi, "elsewhere": self._off_the_cpu}
        results = self._outputs(actions.shape)
        return Stepped(*by_platform(*before, actions, results=results, **routes))

    def _by_ffi(self, *arrays: jax.Array) -> Sequence[jax.Array]:
        call = jax.ffi.ffi_call(_TARGET, self._outputs(arrays[-1].shape))
        return call(*arrays, setting=self._setting)

    def _off_the_cpu(self, *arrays: jax.Array) -> Sequence[jax.Array]:
        if _rules.can_write(self.planes):
            return _rules.step(self.rule, self.planes, Position(*arrays[:-1]), arrays[-1])
        return self._by_callback(*arrays)

    def _by_callback(self, *arrays: jax.Array) -> Sequence[jax.Array]:
        return jax.pure_callback(self._on_host, self._outputs(arrays[-1].shape), *arrays)


class _Ongoing(NamedTuple):
    """What a step reads of a `State`."""

    position: Position
    current_player: jax.Array
    legal_action_mask: jax.Array
    terminated: jax.Array
    truncated: jax.Array
    step_count: jax.Array


@partial(jax.jit, static_argnums=0)
def _step(env: Env, state: State, action: jax.Array) -> State:
    games = _Ongoing(
        Position(state._grid, state._turn, state._recent),
        state.current_player,
        state.legal_action_mask,
        state.terminated,
        state.truncated,
        state._step_count,
    )
    return for_all_games(partial(_play, env))(games, action)


def _play(env: Env, games: _Ongoing, actions: jax.Array) -> State:
    # A narrow dtype cannot hold the number of actions, and a wide one does not fit int32.
    last = min(env.num_actions - 1, int(np.iinfo(actions.dtype).max))
    is_on_board = (actions >= 0) & (actions <= last)
    actions = jnp.where(is_on_board, actions, 0).astype(jnp.int32)
    is_allowed = jnp.take_along_axis(games.legal_action_mask, actions[:, None], 1, mode="clip")
    goes_on = ~(games.terminated | games.truncated)
    moves = goes_on & is_on_board & is_allowed[:, 0]
    after = env._place(games.position, jnp.where(moves, actions, -1))

    mover, is_over, winner = games.position.turn[:, 0], after.outcome[:, 0], after.outcome[:, 1]
    reward = jnp.where(goes_on, jnp.where(moves, winner * mover, -1), 0)
    first_reward = jnp.where(games.current_player == 0, reward, -reward)
    terminated = jnp.where(goes_on, (is_over != 0) | ~moves, games.terminated)
    return State(
        current_player=games.current_player ^ (after.turn[:, 0] != mover).astype(jnp.int32),
        observation=after.observation,
        rewards=jnp.stack([first_reward, -first_reward], 1).astype(jnp.float32),
        terminated=terminated,
        truncated=games.truncated,
        legal_action_mask=after.mask | (terminated | games.truncated)[:, None],
        _step_count=games.step_count + goes_on.astype(jnp.int32),
        _grid=after.grid,
        _turn=after.turn,
        _recent=after.recent,
    )


@partial(jax.jit, static_argnums=0)
def _observe(env: Env, state: State, player_id: jax.Array) -> jax.Array:
    def planes(position: Position, is_mover: jax.Array) -> jax.Array:
        sign, stones_left = position.turn.T
        turn = jnp.stack([jnp.where(is_mover, sign, -sign), stones_left], 1)
        no_actions = jnp.full_like(is_mover, -1, jnp.int32)
        return env._place(position._replace(turn=turn), varying_as(turn, no_actions)).observation

    is_mover = player_id.astype(jnp.int32) == state.current_player
    return for_all_games(planes)(Position(state._grid, state._turn, state._recent), is_mover)
