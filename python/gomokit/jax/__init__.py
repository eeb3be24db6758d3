"""The games as pure functions for JAX, with the conventions of pgx.

The rules stay in the core. On the CPU, XLA calls it directly; other devices call back to the host.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gomokit import _core
from gomokit._core import Board
from gomokit._support import inputs, starts
from gomokit._support.extras import needs
from gomokit._support.setting import Setting

with needs("jax"):
    import jax
    import jax.numpy as jnp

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
        truncated: Always false.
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
        return state.replace(current_player=jax.random.bernoulli(key).astype(jnp.int32))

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
        batch = jnp.shape(state.terminated)
        if jnp.shape(state.observation) != (*batch, *self.observation_shape):
            raise ValueError(f"the state is not one of {self}")
        if actions.shape != batch:
            raise ValueError(f"the action must have shape {batch}, not {actions.shape}")
        after: State = _step(self, state, actions)
        return after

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

    @property
    def _setting(self) -> str:
        return " ".join([self.rule, str(self.size), *self.planes])

    def _outputs(self, batch: tuple[int, ...]) -> list[jax.ShapeDtypeStruct]:
        """The grid, turn, recent moves, observation, mask and outcome that the core returns."""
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

    def _by_callback(self, *arrays: jax.Array) -> list[jax.Array]:
        outputs = self._outputs(arrays[-1].shape)
        return list(jax.pure_callback(self._on_host, outputs, *arrays, vmap_method="broadcast_all"))

    def _by_ffi(self, *arrays: jax.Array) -> list[jax.Array]:
        outputs = self._outputs(arrays[-1].shape)
        call = jax.ffi.ffi_call(_TARGET, outputs, vmap_method="broadcast_all")
        return list(call(*arrays, setting=self._setting))


def _varying_as(*inputs: jax.Array, array: jax.Array) -> jax.Array:
    """Under `shard_map`, JAX takes the result of foreign code to be the same on every device."""
    axes = frozenset().union(*(_varying_axes(one) for one in inputs)) - _varying_axes(array)
    if not axes:
        return array
    if hasattr(jax.lax, "pcast"):
        return jax.lax.pcast(array, tuple(axes), to="varying")
    return jax.lax.pvary(array, tuple(axes))


def _varying_axes(array: jax.Array) -> frozenset[str]:
    kind: Any = jax.typeof(array)
    return kind.manual_axis_type.varying if hasattr(kind, "manual_axis_type") else kind.vma


def _play(env: Env, state: State, action: jax.Array) -> State:
    # A narrow dtype cannot hold the number of actions, and a wide one does not fit int32.
    last = min(env.num_actions - 1, int(np.iinfo(action.dtype).max))
    is_on_board = (action >= 0) & (action <= last)
    action = jnp.where(is_on_board, action, 0).astype(jnp.int32)
    is_allowed = jnp.take_along_axis(state.legal_action_mask, action[..., None], -1, mode="clip")
    goes_on = ~(state.terminated | state.truncated)
    moves = goes_on & is_on_board & is_allowed[..., 0]
    grid, turn, recent, observation, mask, outcome = jax.lax.platform_dependent(
        state._grid,
        state._turn,
        state._recent,
        jnp.where(moves, action, -1),
        cpu=env._by_ffi,
        default=env._by_callback,
    )
    grid, turn, recent, observation, mask, outcome = (
        _varying_as(moves, state._grid, array=array)
        for array in (grid, turn, recent, observation, mask, outcome)
    )
    mover, is_over, winner = state._turn[..., 0], outcome[..., 0] != 0, outcome[..., 1]
    reward = jnp.where(goes_on, jnp.where(moves, winner * mover, -1), 0)
    is_mover = state.current_player[..., None] == jnp.arange(2)
    terminated = jnp.where(goes_on, is_over | ~moves, state.terminated)
    return State(
        current_player=state.current_player ^ (turn[..., 0] != mover),
        observation=observation,
        rewards=jnp.where(is_mover, reward[..., None], -reward[..., None]).astype(jnp.float32),
        terminated=terminated,
        truncated=state.truncated,
        legal_action_mask=mask | (terminated | state.truncated)[..., None],
        _step_count=state._step_count + goes_on,
        _grid=grid,
        _turn=turn,
        _recent=recent,
    )


_step = jax.jit(_play, static_argnums=0)
