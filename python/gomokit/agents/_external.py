"""Another program's engine as an agent, through the Gomocup protocol."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from gomokit import _core
from gomokit._core import Board
from gomokit._gomocup import EngineError, check_position
from gomokit._support.inputs import amount
from gomokit._support.stored import stored
from gomokit.agents._agent import Choice, LibraryAgent, Roster, check_playable, one_hot_choices

if TYPE_CHECKING:
    from typing_extensions import Self

    from gomokit._gomocup.manager import Manager
    from gomokit._search.results import Analysis

__all__ = ["EngineError", "External"]

_RAPFI_SCALE = 200.0


@stored("gomokit.agents")
class External(LibraryAgent):
    """A Gomocup engine, run as a child process without a shell. It starts at its first move.

    Args:
        command: The program's path, or it and its arguments as a list or as one quoted string.
        seconds: The time it is told that it has for each move.
        grace: How much longer it may take before it is stopped and `EngineError` is raised.
        startup: The seconds it may take to start.
        info: More `INFO` keys and values to send, such as `{"thread_num": 1}`.
        cwd: The folder to run it in.
        scale: The score at which it expects to win with odds of e to 1. The default is Rapfi's.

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
        scale: float = _RAPFI_SCALE,
    ) -> None:
        super().__init__(0)
        self.command = _words(command)
        program = self.command[0]
        # Otherwise it would be looked for in `cwd`, or on the PATH.
        if os.path.isfile(program) and (cwd if os.path.dirname(program) else not self._exists()):
            self.command[0] = os.path.abspath(program)
        self.info = dict(info or {})
        self._info_lines()
        self.seconds, self.grace = amount("seconds", seconds), amount("grace", grace)
        self.startup, self.cwd, self.scale = amount("startup", startup), cwd, scale
        self._scale()
        self._manager: Manager | None = None
        self._started_with: object = None
        self._is_abandoned = False

    def analyse(self, board: Board) -> Analysis:
        """The engine's move, with the value, line, depth and nodes that it printed on the way.

        The value is NaN if it printed none. `proven` is the engine's own claim, and is not checked.
        """
        from gomokit._search.results import Analysis, Candidate

        check_playable(board)
        opinion = self._managed(board).move(board, *self._limits())
        value, win_in, line = opinion.value(self._scale()), opinion.win_in, opinion.line(board)
        (after := board.copy()).play(opinion.action)
        if after.is_over:  # Engines make the last move without a search.
            value, win_in = (1.0, 1) if after.winner else (0.0, None)
        found = value, line[0], line, abs(value) == 1 or after.is_over
        effort, side = (opinion.depth, opinion.nodes), board.to_move
        candidates = [Candidate(line[0], value, line, after.is_over)]
        return Analysis(*found, candidates, *effort, win_in=win_in, to_move=side, size=board.size)

    def actions(self, boards: Sequence[Board], seeds: Sequence[int]) -> list[int]:
        return [self._managed(board).move(board, *self._limits()).action for board in boards]

    def close(self) -> None:
        if self._manager is not None:
            self._manager.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        """A copy gets a process of its own."""
        return vars(self) | {"_manager": None, "_started_with": None, "_is_abandoned": False}

    def __repr__(self) -> str:
        return f"External({shlex.join(self.command)!r}, seconds={self.seconds})"

    def _player(self, roster: Roster) -> _core.Player:
        for board in roster.setting.board(), *roster.starts:
            check_position(board)
        return roster.hosted(self, is_program=True)

    def _labels(
        self, boards: list[Board], seeds: Sequence[int], threads: int | None
    ) -> list[Choice]:
        found = [self.analyse(board) for board in boards]
        choices = one_hot_choices(boards, [one.best for one in found])
        return [ours._replace(value=own.value) for ours, own in zip(choices, found, strict=True)]

    def _exists(self) -> bool:
        return shutil.which(self.command[0]) is not None

    def _settings(self) -> dict[str, Any]:
        names = "command", "seconds", "scale"
        return {name: getattr(self, name) for name in names} | {"info": self._info_lines()}

    def _info_lines(self) -> list[str]:
        lines = [f"INFO {key} {value}" for key, value in (self.info or {}).items()]
        if not all(line.isprintable() for line in lines):
            raise ValueError("each key and value of info must be printable text on one line")
        return lines

    def _limits(self) -> tuple[float, float, float]:
        """Read at each move, so that assignments take effect."""
        seconds, grace = amount("seconds", self.seconds), amount("grace", self.grace)
        return seconds, grace, amount("startup", self.startup)

    def _scale(self) -> float:
        if not amount("scale", self.scale):
            raise ValueError("scale must be above 0")
        return self.scale

    def _managed(self, board: Board) -> Manager:
        from gomokit._gomocup.manager import Manager

        check_position(board)
        wanted = board.rule, board.size, list(self.command), self.cwd, self._info_lines()
        if self._manager is None or self._started_with != wanted:
            self.close()
            self._manager = Manager(self.command, self.cwd, self._info_lines())
            self._started_with = wanted
        if self._is_abandoned:
            self._manager.abandon()
        return self._manager

    def _prepare(self, board: Board) -> None:
        """Does all that comes before a move and is no part of its time."""
        self._managed(board).prepare(board, self._limits()[2])

    def _abandon(self) -> None:
        """Ends it for good. Safe from another thread, whose move then ends with `EngineError`."""
        self._is_abandoned = True
        if manager := self._manager:
            manager.abandon()


def _words(command: Any) -> list[str]:
    if isinstance(command, str) and not os.path.isfile(command):
        if os.name == "posix":
            command = shlex.split(command)
        else:  # This mode keeps the backslashes of a path, but also the quotes around it.
            command = [word.strip('"') for word in shlex.split(command, posix=False)]
    elif isinstance(command, str | os.PathLike):
        command = [command]
    elif not isinstance(command, Iterable):
        raise TypeError(f"a command is a path, a string or a list of words, not {command!r}")
    if not (words := [os.fspath(word) for word in command]):
        raise ValueError("the engine's command is empty")
    return words
