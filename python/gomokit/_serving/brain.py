"""The engine's side of the protocol: an agent as Gomocup managers know engines."""

from __future__ import annotations

import traceback
from collections.abc import Iterable, Iterator

from gomokit._core import VERSION, Board
from gomokit._gomocup import read_point, rule_named, write_point
from gomokit._serving.clock import Clocked
from gomokit._serving.inbox import Inbox
from gomokit._serving.streams import protocol_streams
from gomokit.agents._agent import Player

_Point = tuple[int, int]

# The pipes and the manager's own clock take a little of each move's time.
_SPARE_SECONDS, _SPARE_SHARE = 0.008, 0.05
_MOVES_TO_PLAN_FOR = 16


class Brain:
    """The protocol knows own and opposing stones, not colours, so those are what is kept."""

    def __init__(self, lines: Iterable[str], agent: Player = "engine") -> None:
        self._player, self._games = Clocked(agent), 0
        self._lines = filter(None, map(str.strip, lines))
        self._size: int | None = None
        self._stones: dict[_Point, bool] = {}
        # After swap2, the stones are marked as black or not instead.
        self._is_by_color = False
        self._info = {"timeout_turn": 1000, "timeout_match": 0, "max_node": 0}
        self._rule_number = "0"
        # Whether the manager has spoken Yixin-Board's dialect.
        self._is_yixin = False

    def answers(self) -> Iterator[str]:
        for line in self._lines:
            word, argument = [*line.split(None, 1), ""][:2]
            if word.upper() == "END":
                return
            try:
                answer = self._obey(word.upper(), argument)
            except ValueError as error:
                answer = f"ERROR {error}"
            except Exception as error:  # The agent's own, which its author will want to see.
                traceback.print_exc()
                answer = f"ERROR {type(error).__name__}: {error}"
            if answer is not None:
                yield " ".join(answer.split())

    def _obey(self, command: str, argument: str) -> str | None:
        self._is_yixin |= command.startswith("YX")
        match command:
            case "ABOUT":
                return f'name="gomokit", version="{VERSION}", author="gomokit", country=""'
            case "INFO":
                self._note(argument)
                return None
            case "START" | "RECTSTART":
                return self._start(argument)
            case "RESTART":
                return self._start(str(self._side()))
            case "BEGIN":
                self._settle_colors(0)
                return self._move(self._stones)
            case "TURN":
                self._with(self._stones, argument, is_own=False)
                self._settle_colors(1)
                return self._move(self._with(self._stones, argument, is_own=False))
            case "PLAY":
                self._stones = self._with(self._stones, argument, is_own=True)
                return argument
            case "TAKEBACK":
                if self._stones.pop(self._point(argument), None) is None:
                    raise ValueError(f"there is no stone on {argument}")
                return "OK"
            case "BOARD":
                return self._move(self._read_stones())
            case "SWAP2BOARD":
                lines = self._until_done()
                if not self._player.knows_swap2:
                    return "UNKNOWN this agent does not choose sides in swap2"
                return self._swap2(list(map(self._point, lines)))
            case "YXBOARD":
                self._stones = self._read_stones()
                return None
            case "YXSHOWFORBID":
                return self._forbidden()
            case "YXSTOP" | "YXHASHCLEAR" | "YXSHOWINFO":
                return None
        return f"UNKNOWN {command[:40]!a} is not a command"

    def _note(self, argument: str) -> None:
        key, value = [*argument.lower().split(), "", ""][:2]
        if key == "rule":
            self._rule_number = value
        elif value.removeprefix("-").isdecimal() and len(value) < 19:
            self._info[key] = int(value)

    def _start(self, argument: str) -> str:
        # Yixin-Board gives both sides, with a space between them.
        is_yixin = "," not in argument and len(argument.split()) == 2
        sides = {side.strip() for side in argument.split(None if is_yixin else ",")}
        self._is_yixin |= is_yixin
        if len(sides) > 1 or not all(side.isdecimal() for side in sides):
            raise ValueError(f"expected the side of a square board, not {argument[:40]!a}")
        self._size = Board(size=int(sides.pop())).size
        self._stones, self._is_by_color = {}, False
        self._games += 1
        return "OK"

    def _point(self, text: str) -> _Point:
        point = read_point(text)
        if point is None:
            raise ValueError(f"expected a point x,y, not {text[:40]!a}")
        if not all(0 <= at < self._side() for at in point):
            raise ValueError(f"{text} is off the board")
        return point

    def _side(self) -> int:
        if self._size is None:
            raise ValueError("START must come first")
        return self._size

    def _with(self, stones: dict[_Point, bool], text: str, is_own: bool) -> dict[_Point, bool]:
        if (point := self._point(text)) in stones:
            raise ValueError(f"{text} is already occupied")
        return {**stones, point: is_own}

    def _until_done(self) -> list[str]:
        """Read whole before any is judged, or the lines after a bad one would be commands."""
        return list(iter(lambda: next(self._lines, "DONE").upper(), "DONE"))

    def _read_stones(self) -> dict[_Point, bool]:
        stones: dict[_Point, bool] = {}
        for line in self._until_done():
            point, _, field = line.rpartition(",")
            if field.strip() == "3" and read_point(point):
                raise ValueError("field 3 belongs to a continuous game, which is not supported")
            if field.strip() not in ("1", "2"):
                raise ValueError(f"expected x,y,1 or x,y,2, not {line[:40]!a}")
            stones = self._with(stones, point, is_own=field.strip() == "1")
        self._is_by_color = False
        return stones

    def _rule(self) -> str:
        return rule_named(self._rule_number, self._is_yixin)

    def _board(self, stones: dict[_Point, bool], is_black_if_even: bool = True) -> Board:
        """The position with this side to move. The side with more stones is Black."""
        own, other = ([p for p, is_own in stones.items() if is_own == side] for side in (1, 0))
        if len(own) + is_black_if_even > len(other):
            return Board.from_stones(own, other, "black", self._rule(), self._side())
        return Board.from_stones(other, own, "white", self._rule(), self._side())

    def _forbidden(self) -> str:
        # This may be asked in either side's turn, so only the first stone tells who is Black.
        board = self._board(self._stones, next(iter(self._stones.values()), True))
        points = (divmod(board.action(name), board.size) for name in board.forbidden())
        return f"FORBID {''.join(f'{col:02}{row:02}' for row, col in points)}."

    def _budget(self, share: float = 1) -> tuple[int | None, float]:
        """The nodes and the seconds for a move."""
        seconds = self._info["timeout_turn"] / 1000
        if left := self._info.get("time_left", self._info["timeout_match"] or None):
            seconds = min(seconds, left / 1000 / _MOVES_TO_PLAN_FOR)
        elif left == 0:
            seconds = 0
        seconds = min(max(0.001, share * seconds * (1 - _SPARE_SHARE) - _SPARE_SECONDS), 1e6)
        return max(0, self._info["max_node"]) or None, seconds

    def _swap2(self, points: list[_Point]) -> str:
        """White moves next whatever is chosen, so one who keeps White also makes that move."""
        board = Board(points, self._rule(), self._side())
        budget = self._budget(share=0.5)
        answer = self._player.swap2(board, *budget)
        placed = [] if isinstance(answer, str) else answer
        if answer == "white":
            placed = [self._player.move(board, self._games, *budget)]
        points += [divmod(action, board.size) for action in placed]
        # The other side may yet pick the colours, which then show in the count at the next move.
        self._stones = {point: index % 2 == 0 for index, point in enumerate(points)}
        self._is_by_color = True
        return " ".join(write_point(action, board.size) for action in placed) or "SWAP"

    def _settle_colors(self, stones_to_come: int) -> None:
        if self._is_by_color and (len(self._stones) + stones_to_come) % 2:
            self._stones = {point: not is_black for point, is_black in self._stones.items()}
        self._is_by_color = False

    def _move(self, stones: dict[_Point, bool]) -> str:
        board = self._board(stones)
        action = self._player.move(board, self._games, *self._budget())
        self._stones = {**stones, divmod(action, board.size): True}
        return write_point(action, board.size)


def serve(agent: Player = "engine") -> None:
    """Speaks the Gomocup protocol for `agent` on standard input and output, until `END`.

    An `Engine`, an `MCTS` and an `External` stop at their own limit or at the manager's clock,
    whichever comes first; "engine" has no limit of its own. Other agents are only asked.
    `YXSTOP` and `END` cut short the searches that were asked for before them. Whatever else is
    printed meanwhile goes to standard error.
    """
    with protocol_streams() as (lines, say), Inbox(lines) as inbox:
        for answer in Brain(inbox, agent).answers():
            say(answer)


def main() -> None:
    """`pbrain-gomokit`."""
    try:
        serve()
    except (KeyboardInterrupt, BrokenPipeError):
        raise SystemExit(1) from None
