"""SGF's properties into nodes."""

from __future__ import annotations

import re
from contextlib import suppress

from gomokit.records._error import RecordError, excerpt
from gomokit.records._limits import check_count
from gomokit.records._node import Header, Node, Property, Tally
from gomokit.records._notation import PASS, point_at, sgf_points
from gomokit.records._sgf_names import (
    COLORS,
    HEADER,
    IN_A_GAME,
    MISNAMED,
    SET_UP,
    STONES_LEFT,
    TALLY,
)
from gomokit.records._sgf_syntax import Branch
from gomokit.records._source import Source
from gomokit.records._start import set_up_points

_BEFORE_THE_MOVE = {*SET_UP, "PL", STONES_LEFT}
_TALLY = re.compile(r"[0-9]{1,15}(:[0-9]{1,15}){3}")
_MINIZERO_RESULTS = {1.0: "B+", 0.0: "0", -1.0: "W+"}


class NodeMaker:
    """Makes the nodes of one tree, a branch at a time."""

    def __init__(self, source: Source, header: Header, is_minizero: bool) -> None:
        self.header, self.root = header, Node()
        self._source, self._is_minizero = source, is_minizero
        # After each SGF node of the latest branch: our last node, and the moves so far.
        self._line: list[tuple[Node, int]] = []
        self._error: RecordError | None = None
        self._is_first, self._has_resigned = True, False

    def leaf(self, branch: Branch) -> Node:
        if self._error and branch.shared > len(self._line):
            raise self._error.with_traceback(None)
        del self._line[branch.shared :]
        is_variation = not self._is_first
        self._is_first = self._has_resigned = False
        node, moves = self._line[-1] if self._line else (self.root, 0)
        try:
            for properties in branch.nodes[branch.shared :]:
                is_root = branch.starts_at_root and not self._line
                node, stones = self._nodes(node, properties, is_root, is_variation)
                check_count(moves := moves + stones)
                self._line.append((node, moves))
                is_variation = False
        except RecordError as error:
            self._error = error
            raise
        return node

    def _nodes(
        self, parent: Node, properties: list[Property], is_root: bool, is_variation: bool
    ) -> tuple[Node, int]:
        """Our nodes for one of SGF's, which may hold several stones: the last, and the stones."""
        made = [self.root] if is_root else []

        def add(color: str = "", move: str = "", line: int | None = None) -> Node:
            node = Node(made[-1] if made else parent, color, move)
            node.line, node.is_variation = line, is_variation and not made
            if node.parent:
                node.tally = node.parent.tally
            made.append(node.attach() if self._source.options.trees else node)
            return node

        set_up = [p for p in properties if p.name in _BEFORE_THE_MOVE]
        if set_up and (is_root or any(p.name in SET_UP for p in set_up)):
            self._check_set_up(set_up)
            properties = [p for p in properties if p.name not in _BEFORE_THE_MOVE]
            (self.root if is_root else add()).properties = set_up
        # What stands before the move of its node is about that move.
        waiting, stones = list[Property](), 0
        for p in properties:
            if p.name not in COLORS:
                waiting.append(p)
                continue
            if stones or is_root:
                self._describe(made[-1], waiting)
                waiting = []
            if self._has_resigned:
                raise RecordError("a move follows a resignation", line=p.line)
            if p.value.strip().lower() == "resign":
                waiting.append(Property("RE", "W+R" if p.name == "B" else "B+R", p.line))
                self._has_resigned = True
                continue
            for point in self._points(p):
                stones += 1
                add(COLORS[p.name], point, p.line)
        self._describe(made[-1] if made else add(), waiting)
        return made[-1], stones

    def _points(self, move: Property) -> list[str]:
        size = self.header.size
        if self._is_minizero and re.fullmatch("[0-9]{1,9}", move.value):
            row, col = divmod(int(move.value), size)
            is_pass = (row, col) == (size, 0)
            return [PASS if is_pass else point_at(size - 1 - row, col, size, move.value)]
        return sgf_points(move.value, size, move.line)

    def _check_set_up(self, set_up: list[Property]) -> None:
        names: dict[str, str] = {}
        count = 0
        for p in set_up:
            for point in set_up_points(p, self.header.size) if p.name in SET_UP else []:
                if names.setdefault(point, p.name) != p.name:
                    raise RecordError(f"{point} is set up in two ways at once", line=p.line)
                check_count(count := count + 1)

    def _describe(self, node: Node, properties: list[Property]) -> None:
        """Gives a node all of its properties but the move."""
        if not properties:
            return
        node.comment = "\n".join(p.value for p in properties if p.name == "C" and p.value.strip())
        for p in properties:
            if p.name == "C" or p.name in HEADER:
                continue
            if p.name == TALLY and self.header.is_merged and _TALLY.fullmatch(p.value):
                node.tally = Tally(*map(int, p.value.split(":")))
                continue
            is_reason = p.name == "TE" and len(p.value) > 1 and not node.move
            if not (self._source.options.trees or p.name in IN_A_GAME or is_reason):
                kept = "a game has no place for it, but read_trees keeps it"
                self._source.warn_once(
                    f"the property {excerpt(p.name)} is not read; {kept}", p.line
                )
            elif not (p.name == "LB" and self._labels(node, p.value)):
                node.note(self._understood(p))

    def _labels(self, node: Node, value: str) -> bool:
        """Whether `value` labels a point that had no label, and now has."""
        place, colon, text = value.partition(":")
        with suppress(ValueError):
            [point] = sgf_points(place, self.header.size)
            if colon and point != PASS and point not in (node.labels or ()):
                node.label(point, text)
                return True
        return False

    def _understood(self, p: Property) -> Property:
        """The property in the standard's form, after a warning if its value is not understood."""
        if not p.name.isalpha():
            return Property(MISNAMED, f"{p.name}:{p.value}", p.line)
        # KataGomo calls Connect6 "freestyle", and GM[511] overrules any RU.
        is_settled = p.name != "RU" or self.header.rule == "connect6"
        if not is_settled and self._source.rule(p.value) not in (None, self.header.rule):
            raise RecordError(f"the rule {excerpt(p.value)} is not that of the tree", line=p.line)
        if p.name == "RE":
            with suppress(ValueError, KeyError):
                if self._is_minizero:
                    p = Property("RE", _MINIZERO_RESULTS[float(p.value)], p.line)
            self._source.result(p.value, {})
        return p
