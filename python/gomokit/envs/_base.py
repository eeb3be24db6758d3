"""What the single and the vector environment share: options, opponents and the guarded step."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces

from gomokit import _core
from gomokit._core import Board
from gomokit._support import inputs, starts
from gomokit._support.attributes import CheckedAttributes, fixed
from gomokit._support.setting import Setting
from gomokit.agents._agent import Player, Roster, ask
from gomokit.agents._named import as_agent
from gomokit.envs._reasons import describe_forfeit, describe_forfeits

Opponent: TypeAlias = Player | None
Step: TypeAlias = tuple[Any, Any, Any, Any, dict[str, Any]]

RENDER_MODES = ["ansi", "rgb_array"]
FIXED_OPTIONS = {
    *("rule", "size", "color", "planes", "dtype", "observation", "opening", "illegal"),
    *("max_moves", "threads", "copy", "opening_rule", "opening_planes"),
}

# Each call of an environment has a number, under which its changes can be taken back.
_CALLS = count(1)


class BaseEnv(CheckedAttributes):
    """Native games. Their opponents have numbers: the highest is that of the episodes to come, and
    the others are kept while their episodes go on."""

    # Whether a finished game restarts at its next step, and whether it does so at once.
    _resets_next = _resets_at_once = False

    def _set_up(
        self,
        count: int | None,
        rule: str,
        size: int | None,
        opponent: Opponent,
        color: str,
        observation: str,
        opening: starts.Opening,
        illegal: str,
        render_mode: str | None,
        options: dict[str, Any],
    ) -> None:
        """`count=None` is one game with no batch axis. The core checks the `options`."""
        inputs.check_choice("color", color, ["black", "white", "random"])
        inputs.check_choice("observation", observation, ["planes", "dict"])
        inputs.check_choice("illegal", illegal, ["lose", "raise"])
        inputs.check_choice("render_mode", render_mode, [None, *RENDER_MODES])
        self.render_mode, self._setting = render_mode, Setting.checked(rule, size)
        self._options: dict[str, Any] = options | {
            "count": count,
            "color": None if color == "random" else color,
            "as_dict": observation == "dict",
            "opening": starts.for_environment(opening, self._setting, options["threads"]),
            "raise_illegal": illegal == "raise",
        }
        self._opponents: dict[int, Opponent] = {}
        self._resets_next = False  # A step reads the object's attributes sooner than its class's.
        self._games = self._new_games()
        self.set_opponent(opponent)

    @property
    def opponent(self) -> Opponent:
        """The opponent of the episodes to come. Assigning to it is `set_opponent`."""
        return self._opponents[max(self._opponents)]

    @opponent.setter
    def opponent(self, opponent: Opponent) -> None:
        self.set_opponent(opponent)

    def set_opponent(self, opponent: Opponent) -> None:
        """Changes the opponent. Each game changes over when its next episode starts."""
        if not (opponent is None or isinstance(opponent, str) or callable(opponent)):
            raise TypeError(f"opponent must be a name, a callable or None, not {opponent!r}")
        number = max(self._opponents, default=-1) + 1
        self._games.set_opponent(number, self._player(opponent))
        self._opponents = self._opponents | {number: opponent}
        self._drop_old_opponents()

    def _step(self, action: Any) -> Step:
        """Plays a stone in each game. If anything raises, Ctrl-C included, no game has changed."""
        call = next(_CALLS)
        try:
            if self._is_one_call:
                return self._games.step(call, action, self._resets_next)
            step = self._with_replies(self._games.step, call, action, self._resets_next)
            return self._after_step(call, step)
        except BaseException:
            self._undo(call)
            raise

    def _after_step(self, call: int, step: Step) -> Step:
        return step

    def _restart(
        self, games: Sequence[tuple[int | None, Board | None] | None]
    ) -> tuple[Any, dict[str, Any]]:
        """Restarts the games that have a seed and a start, either of which may be `None`."""
        call = next(_CALLS)
        try:
            observation, *_, info = self._with_replies(self._games.reset, call, games)
            return observation, info
        except BaseException:
            self._undo(call)
            raise

    def _with_replies(self, change: Callable[..., Step], call: int, *arguments: Any) -> Step:
        """Calls `change`, and lets the opponents reply that do not do so within it."""
        # Not in the middle of a call, whose undoing may bring an old opponent back.
        if len(self._opponents) > 1 and change != self._games.reset_done:
            self._drop_old_opponents()
        step = change(call, *arguments)
        for number, agent in self._slow_opponents.items():
            # Described anew each time, as an engine's options may have been assigned to.
            roster = Roster(self._setting)
            self._games.reply_natively(number, agent._player(roster))
            for place, host in enumerate(roster.hosts):
                while (waiting := self._games.waiting(number, place))[0]:
                    games, boards, seeds = waiting
                    self._games.reply(games, ask(host.agent, boards, seeds, self._threads))
        return self._games.observe(call) if self._slow_opponents else step

    def _undo(self, call: int) -> None:
        if self._games.undo(call) and not self._options["copy"]:
            self._games.observe(next(_CALLS))

    def _drop_old_opponents(self) -> None:
        """An old opponent may hold a whole network."""
        numbers = {max(self._opponents), *self._games.opponents()} & self._opponents.keys()
        self._opponents = {number: self._opponents[number] for number in sorted(numbers)}
        self._slow_opponents = {
            number: as_agent(one)
            for number, one in self._opponents.items()
            if one is not None and not as_agent(one)._player(Roster(self._setting)).is_heuristic
        }
        has_chores = self._slow_opponents or self._resets_at_once or len(numbers) > 1
        self._is_one_call = not has_chores

    def _player(self, opponent: Opponent) -> _core.Player | None:
        return None if opponent is None else as_agent(opponent)._player(Roster(self._setting))

    @property
    def _threads(self) -> int | None:
        threads: int | None = self._options["threads"]
        return threads

    def _new_games(self) -> _core.Games:
        describe = describe_forfeit if self._options["count"] is None else describe_forfeits
        return _core.Games(self._setting, inputs.actions, describe, **self._options)

    def _observation_space(self, *lead: int) -> spaces.Space[Any]:
        """The space of one observation, or with `lead` of a batch."""
        box = _broadcast_box if lead else partial(spaces.Box, 0, 1)
        planes = box((*lead, *self._games.shape), self._options["dtype"])
        if not self._options["as_dict"]:
            return planes
        mask = box((*lead, self._setting.size**2), np.int8)
        return spaces.Dict({"observation": planes, "action_mask": mask})

    def _start(self, name: str, board: Any) -> Board | None:
        """A board or moves from `reset`'s options as a board; `None` stays `None`."""
        return None if board is None else starts.board(name, board, self._setting)

    def _refusal(self, name: str) -> str | None:
        is_fixed = name in FIXED_OPTIONS or name == "num_envs"
        if name == "autoreset_mode" and self._options["count"] is None:
            return "autoreset_mode is for a VectorEnv"
        return fixed(self, name) if is_fixed else None

    def __getstate__(self) -> dict[str, Any]:
        plain = {"_setting": tuple(self._setting), "_games": self._games.state()}
        return vars(self) | plain | {"_slow_opponents": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _setting=Setting.checked(*state["_setting"]))
        self._games = self._new_games()
        players = [(number, self._player(one)) for number, one in sorted(self._opponents.items())]
        self._games.set_opponent(*players[-1])
        self._games.restore(state["_games"], players)
        self._drop_old_opponents()


def known_options(options: Mapping[str, Any] | None, known: Collection[str]) -> Mapping[str, Any]:
    """`reset`'s options. Unknown ones only get a warning, since wrappers may pass their own."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise TypeError(f"options must be a dictionary, not {type(options).__name__}")
    if unknown := [name for name in options if name not in known]:
        names = ", ".join(map(repr, known))
        warnings.warn(f"reset ignores the options {unknown}; it knows {names}", stacklevel=3)
    return options


def rendered(board: Board, mode: str | None) -> Any:
    inputs.check_choice("render_mode", mode, [None, "human", *RENDER_MODES])
    if mode == "rgb_array":
        from gomokit._display import rgb_array

        return rgb_array(board)
    return None if mode is None else str(board)


def _broadcast_box(shape: tuple[int, ...], dtype: Any) -> spaces.Box:
    """`Box(0, 1, shape, dtype)` with broadcast bounds: stored ones would outweigh the games."""
    box = spaces.Box(0, 1, (1,), dtype)
    spaces.Space.__init__(box, shape, dtype)
    for bound in ("low", "high", "bounded_below", "bounded_above"):
        setattr(box, bound, np.broadcast_to(getattr(box, bound), shape))
    return box
