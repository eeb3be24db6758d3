"""RenLib `.lib`: a binary tree of moves on 15x15, read as one game for each leaf."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gomokit.records import _limits
from gomokit.records._error import RecordError
from gomokit.records._game import Game
from gomokit.records._notation import PASS, point_names
from gomokit.records._source import Format, Source, check_count

MAGIC = b"\xffRenLib\xff"
_HEADER_BYTES = 20
_SIZE = 15
_CENTRE = 0x78
_SIBLING, _LEAF, _OLD_COMMENT, _COMMENT, _NO_MOVE, _EXTENDED = 0x80, 0x40, 0x20, 0x08, 0x02, 0x01
_LABEL = 0x01
_TEXT_END, _OLD_TEXT_END = re.compile(b"\0"), re.compile(b"[\x80-\xff]")
_CUT_SHORT = "the file is cut short: the tree of moves is not complete"


def _read(source: Source) -> Iterator[Game]:
    setting = source.setting(size=_SIZE, usual_rule="renju")
    moves: list[str] = []
    # The length of `moves` at each node whose sibling is still to come.
    forks: list[int] = []
    budget, complete = _limits.TREE_ALLOWANCE, False
    for offset, point, flags in _nodes(source.data):
        if complete:
            raise RecordError(f"byte {offset}: the file goes on after the end of the tree")
        if flags & _SIBLING:
            forks.append(len(moves))
        if point and not flags & _NO_MOVE:
            moves.append(_name(point, offset))
        elif moves:
            # Only the root may be empty without taking a turn.
            moves.append(PASS)
        check_count(max(len(moves), len(forks)))
        budget += _limits.TREE_RATIO
        if flags & _LEAF:
            if (budget := budget - len(moves)) < 0:
                raise RecordError(
                    f"the tree unfolds to more than the limit of {_limits.TREE_RATIO} moves a node"
                )
            yield source.game(setting, moves)
            complete = not forks
            del moves[forks.pop() if forks else 0 :]
    if not complete:
        raise RecordError(_CUT_SHORT)


def _nodes(data: bytes) -> Iterator[tuple[int, int, int]]:
    """The offset, point and flags of each node."""
    has_header = MAGIC.startswith(data[: len(MAGIC)])
    if not has_header and data[0] != _CENTRE:
        raise RecordError("not a RenLib file: it lacks the RenLib header")
    at = _HEADER_BYTES if has_header else 0
    while at + 2 <= len(data):
        start, point, flags = at, data[at], data[at + 1]
        at += 4 if flags & _EXTENDED else 2
        if at > len(data):
            break
        labelled = flags & _EXTENDED and data[at - 1] & _LABEL
        if flags & (_COMMENT | _OLD_COMMENT):
            at = _skip_text(data, at, _TEXT_END if flags & _COMMENT else _OLD_TEXT_END)
        if labelled:
            at = _skip_text(data, at, _TEXT_END)
        yield start, point, flags


def _skip_text(data: bytes, start: int, end: re.Pattern[bytes]) -> int:
    found = end.search(data, start)
    if found is None:
        raise RecordError(_CUT_SHORT)
    # Texts fill whole pairs of bytes.
    return found.end() + found.end() % 2


def _name(point: int, offset: int) -> str:
    row, col = divmod(point, 16)
    if row >= _SIZE or col == 0:
        raise RecordError(f"byte {offset}: {point:#04x} is not a point of the 15x15 board")
    return point_names(_SIZE)[row * _SIZE + col - 1]


FORMAT = Format("RenLib", ".lib", None, _read)
