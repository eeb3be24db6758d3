"""The manager's side of the protocol: keeping another program's board the same as ours."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable, Sequence
from itertools import zip_longest

import numpy as np

from gomokit._core import Board, IllegalMoveError
from gomokit._gomocup import RULE_NUMBERS, EngineError, read_point, rule_named, write_point
from gomokit._gomocup.child import Child
from gomokit._gomocup.opinion import Opinion

# Some engines drop what arrives just after their move. So the next command waits a moment, behind
# a line that may be lost. One that is seen to drop a command all the same gets the longer pause.
_PAUSE, _LONG_PAUSE = 0.005, 0.25
_EXPENDABLE = "INFO time_left 2147483647"
# How long to wait for the answer to RESTART, and then for that to a second one.
_RESTART_SECONDS = 0.5, 2.0


class Manager:
    """Runs one engine at one rule and size, and starts it again where that is needed."""

    def __init__(
        self, command: Sequence[str], cwd: str | os.PathLike[str] | None, info: Sequence[str]
    ) -> None:
        self._command, self._cwd, self._info = list(command), cwd, list(info)
        self._child: Child | None = None
        self._can_restart, self._is_abandoned = True, False
        self._pause, self._moved_at = _PAUSE, 0.0
        # The position as the engine believes it to be, or `None` for its empty board.
        self._known: Board | None = None
        self._told_seconds: float | None = None

    def close(self) -> None:
        if self._child is not None:
            self._child.stop()
        self._child = None

    def abandon(self) -> None:
        """Safe from another thread, whose wait for an answer then ends with `EngineError`."""
        self._is_abandoned = True
        if child := self._child:
            child.kill()

    def prepare(self, board: Board, startup: float) -> Child:
        """A process that listens, and whose board is empty or one stone behind `board`."""
        try:
            if self._child is not None and not self._child.is_inherited:
                time.sleep(max(0, self._moved_at + self._pause - time.monotonic()))
                if self._known is None or self._is_next(board) or self._restarts(self._child):
                    return self._child
            return self._start(board, startup)
        except BaseException:
            self._discard()
            raise

    def move(self, board: Board, seconds: float, grace: float, startup: float) -> Opinion:
        child = self.prepare(board, startup)
        try:
            opinion = self._ask(child, board, seconds, grace)
        except BaseException:
            self._discard()
            raise
        return opinion or self.move(board, seconds, grace, startup)

    def _discard(self) -> None:
        """An answer that comes late must never be taken for the next one."""
        if self._child is not None and not self._child.is_inherited:
            self._child.kill()
        self.close()

    def _start(self, board: Board, seconds: float) -> Child:
        self.close()
        self._check_rule(board)
        self._known = self._told_seconds = None
        try:
            self._child = child = Child(self._command, self._cwd)
        except OSError as error:
            raise EngineError(f"cannot start {self._command[0]}: {error.strerror}") from None
        if self._is_abandoned:
            child.kill()
        child.say(f"START {board.size}")
        self._listen(child, "OK", seconds, lambda line: self._unless_refusal(line).upper() == "OK")
        return child

    def _check_rule(self, board: Board) -> None:
        """A rule among the user's settings prevails, so it must be the game that is judged."""
        for _, key, *value in (f"{line} ?".lower().split() for line in self._info):
            if key == "rule" and (rule := rule_named(value[0], is_yixin=True)) != board.rule:
                raise ValueError(
                    f"info has the engine play {rule} (rule {value[0]}), but the game is "
                    f"{board.rule}; leave the rule out of info"
                )

    def _restarts(self, child: Child) -> bool:
        """Engines add the stones of BOARD to those that they have, so it must follow RESTART."""

        def is_answer(line: str) -> bool:
            return _word(line) in ("OK", "UNKNOWN", "ERROR")

        for seconds in _RESTART_SECONDS if self._can_restart else ():
            child.say(_EXPENDABLE, "RESTART")
            try:
                answer = child.hear_until(is_answer, seconds)
            except TimeoutError:
                continue
            except EOFError:
                break
            if _word(answer) != "OK":
                break
            self._known = None
            return True
        self._can_restart = False
        return False

    def _ask(self, child: Child, board: Board, seconds: float, grace: float) -> Opinion | None:
        """`None` if the question was dropped, and must be put again."""
        is_first, is_turn = self._told_seconds is None, self._known is not None
        child.say(_EXPENDABLE, *self._settings(board, seconds), *self._request(board))
        opinion, is_silent = Opinion(), True

        def is_move(line: str) -> bool:
            nonlocal is_silent
            is_silent, rest = False, line.partition(" ")[2]
            if is_first:  # INFO has no answer, so only now does a refusal of it show.
                self._unless_refusal(line)
            elif _word(line) == "ERROR":
                logging.getLogger("gomokit").warning("%s said %r", self._command[0], line[:200])
            if _word(line) == "SUGGEST" and read_point(rest):
                child.say(f"PLAY {rest}")
            opinion.read(line)
            return read_point(line) is not None

        try:
            point = read_point(self._listen(child, "move", seconds + grace, is_move))
        except EngineError:
            if not (is_turn and is_silent and self._pause < _LONG_PAUSE and _is_idle(child)):
                raise
            logging.getLogger("gomokit").warning("%s dropped a command", self._command[0])
            self._pause = _LONG_PAUSE
            self._discard()
            return None
        assert point is not None
        self._known, self._moved_at = board.copy(), time.monotonic()
        try:
            self._known.play(point)
        except IllegalMoveError as error:
            raise EngineError(f"{self._command[0]} made an illegal move: {error}") from None
        opinion.action = board.action(point)
        return opinion

    def _settings(self, board: Board, seconds: float) -> list[str]:
        """Those that the engine has not been told yet. The user's come last, and so prevail."""
        told, self._told_seconds = self._told_seconds, seconds
        limit = f"INFO timeout_turn {round(1000 * seconds)}"
        if told is not None:
            return [] if told == seconds else [limit]
        rule = f"INFO rule {RULE_NUMBERS[board.rule]}"
        return [rule, "INFO game_type 1", limit, "INFO timeout_match 0", *self._info]

    def _is_next(self, board: Board) -> bool:
        before = board.copy()
        return bool(board.moves) and before.undo() != "pass" and before == self._known

    def _request(self, board: Board) -> list[str]:
        if self._known is not None:
            return [f"TURN {write_point(board.action(board.moves[-1]), board.size)}"]
        stones = _stone_lines(board)
        return ["BOARD", *stones, "DONE"] if stones else ["BEGIN"]

    def _unless_refusal(self, line: str) -> str:
        if _word(line) == "ERROR":
            raise EngineError(f"{self._command[0]} refused the game: {line[6:206]!r}")
        return line

    def _listen(
        self, child: Child, wanted: str, seconds: float, accepts: Callable[[str], bool]
    ) -> str:
        try:
            return child.hear_until(accepts, seconds)
        except TimeoutError:
            trouble = f"ran out of time: no {wanted} within {seconds:g} s"
        except EOFError as error:
            trouble = f"stopped before its {wanted}, with {error}"
        said = f"; its last line was {child.last_line[:200]!r}" if child.last_line else ""
        raise EngineError(f"{self._command[0]} {trouble}{said}")


def _word(line: str) -> str:
    return line.partition(" ")[0].upper()


def _is_idle(child: Child) -> bool:
    """One that is still thinking answers ABOUT after its move, or not at all."""
    child.say("ABOUT")
    try:
        return "name" in child.hear_until(bool, _RESTART_SECONDS[0]).lower()
    except (TimeoutError, EOFError):
        return False


def _stone_lines(board: Board) -> list[str]:
    """Some engines go by the order, so the sides take turns and the opponent's stone comes last,
    also where stones were set up or a side has passed."""
    cells = board.to_array().ravel() * (1 if board.to_move == "black" else -1)
    played = [board.action(name) for name in board.moves if name != "pass"]
    latest_first = [*np.flatnonzero(board.start.to_array()).tolist(), *played][::-1]
    sides = ([stone for stone in latest_first if cells[stone] == sign] for sign in (-1, 1))
    stones = [stone for turn in zip_longest(*sides) for stone in turn if stone is not None]
    return [f"{write_point(one, board.size)},{1 if cells[one] > 0 else 2}" for one in stones[::-1]]
