"""Boards drawn as text: what `print(board)` shows, or bare rows of `X`, `O` and dots."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from string import ascii_lowercase

from gomokit._core import Board, continued
from gomokit.records._error import RecordError, excerpt
from gomokit.records._game import Game
from gomokit.records._notation import check_length, point_names
from gomokit.records._results import CLOSINGS, OPPONENT
from gomokit.records._scanner import ASIDE
from gomokit.records._source import Format, Source

_STONES = {"x": "black", "●": "black", "o": "white", "○": "white"}
_FORBIDDEN = "#"
_CELL = r"[xo●○.·+_#]"
# These three match a line in lower case and without its spaces.
_ROW = re.compile(rf"([0-9]{{1,2}})?\|?((?:{_CELL}|\[{_CELL}\]){{3,}})\|?([0-9]{{1,2}})?")
_LETTERS = re.compile("abc[a-z]*|0?123[0-9]*|012")
_STATUS = re.compile(
    r"(?:(?P<rule>\w+):)?"
    r"(?:(?P<mover>black|white)to(?:move|play)(?P<two>,twostones)?"
    r"|(?P<winner>black|white)wins|(?P<draw>draw))\.?"
)
_FENCE = re.compile(r"^[ \t]*```.*", re.M)
_LONGEST_LINE = 1000
_LARGEST = len(ascii_lowercase)


@dataclass
class _Diagram:
    line: int
    # With their lines.
    rows: list[tuple[int, re.Match[str]]] = field(default_factory=list)
    letters: list[str] = field(default_factory=list)
    status: re.Match[str] | None = None

    @property
    def size(self) -> int:
        return len(_cells(self.rows[0][1])) if self.rows else 0


@dataclass
class _Stones:
    # By the names of their points.
    colors: dict[str, str]
    rule: str
    size: int

    def board(self, to_move: str | None, stones_left: int | None = None) -> Board:
        black, white = ([p for p in self.colors if self.colors[p] == side] for side in OPPONENT)
        return Board.from_stones(black, white, to_move, self.rule, self.size, stones_left)

    def boards_after(self, last: str) -> list[Board]:
        """Each board that has these stones, with `last` as its one move."""
        before = replace(self, colors={p: color for p, color in self.colors.items() if p != last})
        boards = []
        for stones_left in (1, 2):
            with suppress(ValueError):
                boards.append(continued(before.board(self.colors[last], stones_left), last))
        return boards


def board_from_text(text: str, rule: str | None = None) -> Board:
    """`Board.from_text`. A `rule` takes the place of the one that the text names."""
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    empty = Board(rule="freestyle" if rule is None else rule)
    check_length(text)
    text = _FENCE.sub("", text.lstrip("\ufeff"))
    if not re.match(_SIGNATURE, text.lstrip(), re.I):
        return Board(text, empty.rule)
    lines = ((number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip())
    diagrams = _diagrams(lines)
    board = _board(next(diagrams), rule and empty.rule)
    if another := next(diagrams, None):
        raise RecordError("a second diagram starts here; read_games reads many", line=another.line)
    return board


def _read(source: Source) -> Iterator[Game | RecordError]:
    diagrams = _diagrams(source.scanner().lines(aside=None))
    return (source.attempt(diagram.line, _game, diagram) for diagram in diagrams)


def _game(source: Source, diagram: _Diagram) -> Game:
    status = diagram.status.groupdict() if diagram.status else {}
    board = _board(diagram, status.get("rule") or source.options.rule)
    stones = board.to_array().ravel()
    black, white = ((stones == sign).nonzero()[0] for sign in (1, -1))
    start = Board.from_stones(
        black, white, board.to_move, board.rule, board.size, board.stones_left
    )
    result = CLOSINGS.get(status.get("winner") or status.get("draw"))
    is_shown = board.rule != "freestyle" or status.get("rule") or source.options.rule
    return source.game((board.rule if is_shown else None, board.size), [], result, start=start)


def _diagrams(lines: Iterator[tuple[int, str]]) -> Iterator[_Diagram]:
    diagram = None
    for number, line in lines:
        bare = "".join(line.lower().split()) if len(line) <= _LONGEST_LINE else ""
        row, letters, status = (pattern.fullmatch(bare) for pattern in (_ROW, _LETTERS, _STATUS))
        if not (row or letters or status):
            if ASIDE.match(line.lstrip()):
                continue
            reason = f"cannot read {excerpt(line.strip())} as a row of X, O and dots"
            raise RecordError(reason, line=number)
        if diagram and _is_complete(diagram, number, is_row=bool(row), is_letters=bool(letters)):
            yield diagram
            diagram = None
        diagram = diagram or _Diagram(number)
        diagram.rows += [(number, row)] if row else []
        diagram.letters += [bare] if letters else []
        if (status and diagram.status) or len(diagram.letters) > 2:
            raise RecordError(f"{excerpt(line.strip())} is one line too many", line=number)
        if len(diagram.rows) > _LARGEST:
            raise RecordError(f"a diagram has at most {_LARGEST} rows", line=number)
        diagram.status = diagram.status or status
    if diagram:
        yield diagram


def _is_complete(diagram: _Diagram, number: int, is_row: bool, is_letters: bool) -> bool:
    """Whether the line of this number starts the next diagram."""
    if not diagram.rows or not (is_row or is_letters):
        return False
    follows_directly = number == diagram.rows[-1][0] + 1
    if is_letters and (diagram.status or len(diagram.letters) == 2):
        return not follows_directly
    return is_row and len(diagram.rows) >= diagram.size and not follows_directly


def _cells(row: re.Match[str]) -> list[str]:
    return re.findall(rf"\[?{_CELL}", row[2])


def _points(diagram: _Diagram) -> dict[str, str]:
    """What is drawn on each point."""
    size, drawn = diagram.size, []
    is_from_0 = bool(diagram.rows) and "0" in diagram.rows[-1][1].group(1, 3)
    top = size - is_from_0
    for index, (line, row) in enumerate(diagram.rows):
        if len(cells := _cells(row)) != size:
            reason = f"this row has {len(cells)} points, and the first has {size}"
            raise RecordError(reason, line=line)
        drawn += cells
        if len(diagram.rows) == size and {int(n) for n in row.group(1, 3) if n} - {top - index}:
            reason = f"this row should be number {top - index}: rows count from the bottom"
            raise RecordError(reason, line=line)
    if len(diagram.rows) != size or not size:
        reason = f"a board is square, but the diagram has {len(diagram.rows)} rows of {size} points"
        raise RecordError(reason, line=diagram.line)
    numbers = ("".join(map(str, range(first, first + size))) for first in (0, 1))
    if set(diagram.letters) - {ascii_lowercase[:size], *numbers}:
        reason = f"the columns should be {' '.join(ascii_lowercase[:size])}"
        raise RecordError(reason, line=diagram.line)
    return dict(zip(point_names(size), drawn, strict=True))


def _board(diagram: _Diagram, rule: str | None) -> Board:
    points = _points(diagram)
    status = diagram.status.groupdict() if diagram.status else {}
    usual = "three_in_a_row" if diagram.size == 3 else "freestyle"
    rule = rule or status.get("rule") or ("renju" if _FORBIDDEN in points.values() else usual)
    colors = {point: _STONES[cell[-1]] for point, cell in points.items() if cell[-1] in _STONES}
    stones = _Stones(colors, rule, diagram.size)
    marked = [point for point in colors if points[point].startswith("[")]
    played = stones.boards_after(marked[0]) if len(marked) == 1 else []
    is_as_printed = status.get("rule") == rule

    if mover := status.get("mover"):
        left = 2 if status["two"] else 1 if is_as_printed else None
        board = stones.board(mover, left if rule == "connect6" else None)
    else:
        board = _unstated_turn(stones, played, is_draw=bool(status.get("draw")))
        if is_as_printed and not (board.is_over and board.winner == status["winner"]):
            raise RecordError("the stones do not show the result that is stated")
    return next((after for after in played if after == board), board)


def _unstated_turn(stones: _Stones, played: list[Board], is_draw: bool) -> Board:
    """The board whose turn follows from the last move, the numbers of stones, or the result."""
    # Faults of the stones themselves are raised here, and not mistaken for an unknown turn.
    board = stones.board("black")
    with suppress(ValueError):
        counted = stones.board(None)
        if counted in played or not played:
            return counted
    if played:
        return played[0]
    if board.winner or is_draw:
        return stones.board(OPPONENT[board.winner or "white"])
    raise RecordError('the stones do not say whose move it is; add a line such as "white to move"')


_SIGNATURE = (
    rf"a[ \t]*b[ \t]*c([ \t]*[d-z])*[ \t\r]*\n|([0-9]{{1,2}}[ \t]*)?\|?([ \t\[\]]*{_CELL}){{3}}"
    rf"|(0[ \t]+)?1([ \t]+[0-9]{{1,2}})+[ \t\r]*\n\s*[0-9]*[ \t|]*{_CELL}[ \t\[\]]*{_CELL}"
    r"|(\w+: *)?(black|white) to (move|play)"
)
FORMAT = Format("a diagram", None, _SIGNATURE, _read, holds_connect6=True)
