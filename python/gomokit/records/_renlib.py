"""RenLib `.lib`: a binary tree of moves on 15x15."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import NamedTuple

from gomokit import _core
from gomokit.records import _limits
from gomokit.records._error import RecordError
from gomokit.records._limits import check_count
from gomokit.records._line import Lines
from gomokit.records._node import Header, Node, Property
from gomokit.records._notation import PASS, point_names, sgf_letters
from gomokit.records._source import Format, Record, Source
from gomokit.records._tree import GameTree

MAGIC = b"\xffRenLib\xff"
_HEADER_BYTES = 20
_SIZE = 15
_CENTRE = 0x78
_COLORS = ("black", "white")
# A point's byte is 16 times its row, plus its column counted from 1.
_POINTS = {16 * (at // _SIZE) + at % _SIZE + 1: name for at, name in enumerate(point_names(_SIZE))}
_SIBLING, _LEAF, _OLD_COMMENT, _COMMENT, _NO_MOVE, _EXTENDED = 0x80, 0x40, 0x20, 0x08, 0x02, 0x01
_MARK, _LABEL = 0x10, 0x01
_END_OF_TITLE = b"\x08"
# An old comment is ASCII, and a high bit marks its end.
_TEXT_END, _OLD_TEXT_END = re.compile(b"\0"), re.compile(b"[\x80-\xff]")
_WITHOUT_HIGH_BIT = bytes(byte & 0x7F for byte in range(256))
# Nodes are taken from this much of the file at a time, and their texts show the encoding.
_BATCH_BYTES = 2**15
_CUT_SHORT = "the file is cut short: the tree of moves is not complete"


class _Entry(NamedTuple):
    offset: int
    point: int
    flags: int
    comment: bytes
    label: bytes


def _read(source: Source) -> Iterator[Record]:
    header = Header(*source.setting(size=_SIZE, usual_rule="renju"), source.place)
    root, lines, unfolded = Node(), Lines(header), 0
    for leaf, depth, count in _leaves(source, root):
        if source.options.trees:
            continue
        unfolded += depth
        if unfolded > _limits.TREE_ALLOWANCE + _limits.RENLIB_RATIO * count:
            raise RecordError(
                f"as games, the tree unfolds to more than the limit of {_limits.RENLIB_RATIO} "
                "moves a node; read_trees reads it"
            )
        yield lines.game(leaf, header.source)
    if source.options.trees:
        yield GameTree._of(header, root)


def _leaves(source: Source, root: Node) -> Iterator[tuple[Node, int, int]]:
    """The end of each line, with its depth and the number of nodes up to there."""
    node, depth, moves, complete = root, 0, 0, False
    # The first three, before each node whose sibling is still to come.
    forks: list[tuple[Node, int, int]] = []
    for count, (entry, decode) in enumerate(_entries(source), 1):
        if complete:
            raise RecordError(f"byte {entry.offset}: the file goes on after the end of the tree")
        if entry.flags & _SIBLING:
            forks.append((node, depth, moves))
        # Only before the first stone may a node be empty without taking a turn.
        if (move := _move(entry)) != PASS or moves:
            node, moves = Node(node, _COLORS[moves % 2], move), moves + 1
        elif count > 1 or forks:
            node = Node(node)
        if source.options.trees and node is not root:
            node.attach()
        if entry.comment or entry.label or entry.flags & _MARK:
            _describe(source, node, decode(entry.comment), decode(entry.label), entry.flags)
        depth += node is not root
        check_count(depth)
        if entry.flags & _LEAF:
            yield node, depth, count
            complete = not forks
            node, depth, moves = forks.pop() if forks else (root, 0, 0)
    if not complete:
        raise RecordError(_CUT_SHORT)


def _move(entry: _Entry) -> str:
    if not entry.point or entry.flags & _NO_MOVE:
        return PASS
    if entry.point not in _POINTS:
        reason = f"byte {entry.offset}: {entry.point:#04x} is not a point of the 15x15 board"
        raise RecordError(reason)
    return _POINTS[entry.point]


def _describe(source: Source, node: Node, comment: str, label: str, flags: int) -> None:
    # RenLib draws a move's label on its point, in the position before it.
    is_stone = node.move not in ("", PASS)
    before = node.parent if source.options.trees and is_stone else None
    if label and before and node.move not in (before.labels or ()):
        before.label(node.move, label)
        label = ""
    node.comment = f"{comment}\n{label}".strip()
    if flags & _MARK and source.options.trees and is_stone:
        node.note(Property("MA", sgf_letters(None, _SIZE)[node.move]))
    elif flags & _MARK:
        source.warn_once("the marks on moves are not read; read_trees keeps them")


def _entries(source: Source) -> Iterator[tuple[_Entry, Callable[[bytes], str]]]:
    """The file's nodes, each with what decodes its texts."""
    decoder = None

    def decode(data: bytes) -> str:
        data = data.replace(_END_OF_TITLE, b"\n")
        try:
            text = decoder.decode(data, True) if decoder else data.decode(encoding or "ascii")
        except UnicodeError:
            # The moves do not depend on the texts, so a bad one need not cost them.
            source.warn_once("some comments cannot be decoded; pass encoding= to read them")
            text = data.decode(encoding or "ascii", "replace")
        return text.replace("\r\n", "\n").strip()

    encoding = source.options.encoding
    for entries in _batches(source):
        texts = [text for entry in entries for text in (entry.comment, entry.label) if text]
        sample = b"\n".join(texts).replace(_END_OF_TITLE, b"\n")
        if not (encoding or decoder or sample.isascii()):
            decoder = _core.Decoder(sample, True)
        yield from zip(entries, repeat(decode))


def _batches(source: Source) -> Iterator[list[_Entry]]:
    has_header = MAGIC.startswith(source.head[: len(MAGIC)])
    if not has_header and source.head[0] != _CENTRE:
        raise RecordError("not a RenLib file: it lacks the RenLib header")
    data, skipped, at = b"", 0, _HEADER_BYTES if has_header else 0
    for chunk in source.chunks():
        data += chunk
        while True:
            nodes, at = _whole_nodes(data, at, skipped)
            if not nodes:
                break
            yield nodes
        data, skipped, at = data[at:], skipped + at, 0
        _check_length(len(data))
    if len(data) > 1:
        raise RecordError(_CUT_SHORT)


def _whole_nodes(data: bytes, start: int, skipped: int) -> tuple[list[_Entry], int]:
    """The next nodes that end within `data`, and where they end."""
    nodes: list[_Entry] = []
    stop = min(start + _BATCH_BYTES, len(data) - 1)
    try:
        while start < stop:
            flags, at, text = data[start + 1], start + 2, b""
            is_labelled = flags & _EXTENDED and data[at + 1] & _LABEL
            at += 2 * (flags & _EXTENDED)
            if flags & _COMMENT:
                text, at = _text(data, at, _TEXT_END)
            elif flags & _OLD_COMMENT:
                _, end = _text(data, at, _OLD_TEXT_END)
                text, at = data[at:end].translate(_WITHOUT_HIGH_BIT).partition(b"\0")[0], end
            label, at = _text(data, at, _TEXT_END) if is_labelled else (b"", at)
            nodes.append(_Entry(skipped + start, data[start], flags, text, label))
            start = at
    except IndexError:
        pass
    return nodes, start


def _text(data: bytes, start: int, end: re.Pattern[bytes]) -> tuple[bytes, int]:
    """A text and what follows it. Texts fill whole pairs of bytes."""
    found = end.search(data, start)
    last = found.start() if found else len(data)
    if (last | 1) >= len(data):
        raise IndexError(last)
    return data[start:last], (last | 1) + 1


def _check_length(text: int) -> None:
    if text > _limits.RECORD_BYTES:
        raise RecordError(f"a comment is longer than the limit of {_limits.RECORD_BYTES:,} bytes")


FORMAT = Format("RenLib", ".lib", None, _read)
