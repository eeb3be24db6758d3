"""Another program's engine as an agent, through the Gomocup protocol."""

from __future__ import annotations

import os
import shlex
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

from gomokit._core import Board, IllegalMoveError
from gomokit._gomocup import RULE_NUMBERS, read_point, write_point
from gomokit._inputs import amount
from gomokit.agents._base import check_playable

if TYPE_CHECKING:
    from typing_extensions import Self

    from gomokit._gomocup.child import Child


class EngineError(ValueError):
    """An external engine did not start, died, ran out of time or made an illegal move."""


class External:
    """A Gomocup engine, run as a child process without a shell. It starts at its first move.

    Args:
        command: The program's path, or it and its arguments as a list or as one quoted string.
        seconds: The time it is told that it has for each move.
        grace: How much longer it may take before it is stopped and `EngineError` is raised.
        startup: The seconds it may take to start.
        info: More `INFO` keys and values to send, such as `{"thread_num": 1}`.
        cwd: The folder to run it in.

    After a failure the next move starts a new process. `close`, the end of a `with` block, or
    dropping the agent stops the process and any that it started.
    """

    def __init__(
        self,
        command: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
        seconds: float = 1.0,
        *,
        grace: float = 1.0,
        startup: float = 10.0,
        info: Mapping[str, object] | None = None,
        cwd: str | os.PathLike[str] | None = None,
    ) -> None:
        self._child: Child | None = None
        if isinstance(command, str) and not os.path.isfile(command):
            command = shlex.split(command, posix=os.name == "posix")
        words = [command] if isinstance(command, str | os.PathLike) else command
        self.command = [os.fspath(word) for word in words]
        if not self.command:
            raise ValueError("the engine's command is empty")
        if os.path.isfile(self.command[0]) and not self._exists():
            self.command[0] = os.path.abspath(self.command[0])
        self._info = [f"INFO {key} {value}" for key, value in (info or {}).items()]
        if not all(line.isprintable() for line in self._info):
            raise ValueError("each key and value of info must be printable text on one line")
        self.seconds, self.grace = amount("seconds", seconds), amount("grace", grace)
        self.startup, self.cwd = amount("startup", startup), cwd
        # The position as the engine believes it to be, after its own last move.
        self._known = Board()

    def __call__(self, board: Board) -> int:
        check_playable(board)
        self._check_rule(board.rule)
        try:
            return self._ask(board)
        except BaseException:
            # An answer that comes late must never be taken for the next one.
            if self._child is not None:
                self._child.kill()
            self._child = None
            raise

    def close(self) -> None:
        if self._child is not None:
            self._child.stop()
        self._child = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        """A copy gets a process of its own."""
        return {**vars(self), "_child": None}

    def __repr__(self) -> str:
        return f"External({shlex.join(self.command)!r}, seconds={self.seconds})"

    def _exists(self) -> bool:
        return shutil.which(self.command[0]) is not None

    @staticmethod
    def _check_rule(rule: str) -> None:
        if rule not in RULE_NUMBERS:
            raise ValueError(f"the Gomocup protocol has no rule for {rule}")

    def _ask(self, board: Board) -> int:
        if (board.rule, board.size) != (self._known.rule, self._known.size):
            self.close()
        is_fresh = self._child is None
        child = self._child or self._start(board)
        child.say("INFO time_left 2147483647", *self._request(board, is_fresh))
        point = read_point(self._answer(child, "move", self.seconds + self.grace, read_point))
        assert point is not None
        self._known = board.copy()
        try:
            self._known.play(point)
        except IllegalMoveError as error:
            raise EngineError(f"{self.command[0]} made an illegal move: {error}") from None
        return board.action(point)

    def _start(self, board: Board) -> Child:
        from gomokit._gomocup.child import Child

        try:
            self._child = child = Child(self.command, self.cwd)
        except OSError as error:
            raise EngineError(f"cannot start {self.command[0]}: {error.strerror}") from None
        child.say(f"START {board.size}")
        self._answer(child, "OK", self.startup, lambda line: line.upper() == "OK")
        limits = f"INFO timeout_turn {round(1000 * self.seconds)}", "INFO timeout_match 0"
        child.say(f"INFO rule {RULE_NUMBERS[board.rule]}", "INFO game_type 1", *limits, *self._info)
        return child

    def _request(self, board: Board, is_fresh: bool) -> list[str]:
        size, moves = board.size, [board.action(name) for name in board.moves]
        if moves and not is_fresh:
            (before := board.copy()).undo()
            if before == self._known:
                return [f"TURN {write_point(moves[-1], size)}"]
        cells = board.to_array().ravel() * (1 if board.to_move == "black" else -1)
        if is_fresh and not cells.any():
            return ["BEGIN"]
        # Stones that were set up come first, in turns, since some engines go by the order.
        set_up = np.setdiff1d(np.flatnonzero(cells), moves).astype(int)
        grid = board.to_array().ravel()
        turns = zip_longest(*(set_up[grid[set_up] == sign].tolist() for sign in (1, -1)))
        stones = [stone for turn in turns for stone in turn if stone is not None] + moves
        lines = [f"{write_point(stone, size)},{1 if cells[stone] > 0 else 2}" for stone in stones]
        return ["BOARD", *lines, "DONE"]

    def _answer(
        self, child: Child, wanted: str, seconds: float, accepts: Callable[[str], object]
    ) -> str:
        """The first line that `accepts`; whatever else is printed is noise."""
        deadline, last = time.monotonic() + seconds, ""
        while True:
            try:
                line = child.hear(deadline)
            except TimeoutError:
                trouble = f"ran out of time: no {wanted} within {seconds:g} s"
                break
            except EOFError as error:
                trouble = f"stopped before its {wanted}, with {error}"
                break
            word, _, rest = line.partition(" ")
            if word.upper() == "SUGGEST" and accepts(rest):
                child.say(f"PLAY {rest}")
            elif accepts(line):
                return line
            elif word.upper() == "ERROR" and wanted == "OK":
                raise EngineError(f"{self.command[0]} refused the game: {rest[:200]!r}")
            last = line
        said = f"; its last line was {last[:200]!r}" if last else ""
        raise EngineError(f"{self.command[0]} {trouble}{said}")
