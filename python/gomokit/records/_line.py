"""A line of a tree as a `Game`, and a `Game` as a line."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice, takewhile
from urllib.parse import quote, unquote

import numpy as np

from gomokit._core import Board
from gomokit.records._error import RecordError
from gomokit.records._game import Game, Setup, stored_start
from gomokit.records._limits import check_count
from gomokit.records._node import Header, Node, Property, Tally
from gomokit.records._notation import sgf_letters
from gomokit.records._results import RESIGNATION, Result, result_named
from gomokit.records._sgf_names import META, OTHER_META, SET_UP, STONES_LEFT
from gomokit.records._start import PLAYERS, Warn, sets_up, start_of
from gomokit.records._turns import add_in_turn, movers, turn_order

_REASONS = {RESIGNATION: "R", "time": "T", "forfeit": "F"}
# So many moves show who starts, and with how many stones.
_FIRST_MOVES = 3


class Lines:
    """Makes games of a tree's lines. What one shares with the last is not worked out again."""

    def __init__(self, header: Header, warn: Warn = lambda *_: None) -> None:
        self._header, self._warn = header, warn
        # The nodes of the last line, each with the number of moves before it.
        self._path: dict[Node, int] = {}
        self._moves: list[str] = []
        self._comments: dict[int, list[str]] = {}
        # The nodes among them that bear on the start, the result or `meta`.
        self._telling: list[Node] = []
        self._start: Board | Setup | None = None
        self._order: tuple[str, ...] = ()

    def game(self, end: Node, place: str | None) -> Game:
        """The game that leads to `end`."""
        node: Node | None = end
        fresh = []
        while node is not None and node not in self._path:
            fresh.append(node)
            node = node.parent
        fresh.reverse()
        while self._path and next(reversed(self._path)) is not node:
            self._leave()
        if len(self._moves) < _FIRST_MOVES:
            self._find_start(fresh, end)
        for node in fresh:
            self._enter(node)
        check_count(len(self._moves))

        header = self._header
        result, meta = _outcome(header, self._telling)
        return Game._unchecked(
            rule=header.rule,
            size=header.size,
            moves=self._moves.copy(),
            result=_sole_result(end.tally) if header.is_merged else result,
            meta=meta,
            source=place,
            start=self._start,
            comments={ply: "\n".join(texts) for ply, texts in self._comments.items()},
        )

    def _find_start(self, fresh: list[Node], end: Node) -> None:
        before = [node for node in self._telling if not (node.move or self._path[node])]
        before += [] if self._moves else takewhile(lambda node: not node.move, fresh)
        early = [p for node in before for p in node.properties or ()]
        colors = chain(
            self._order[: len(self._moves)],
            (node.color for node in fresh if node.move),
            _colors_after(end),
        )
        start = start_of(self._header, early, list(islice(colors, _FIRST_MOVES)), self._warn)
        self._start, self._order = stored_start(start, self._header.rule), turn_order(start)

    def _enter(self, node: Node) -> None:
        moves = self._moves
        before = len(moves)
        if node.properties and before and not node.move:
            self._check_late(node.properties)
        if node.move:
            add_in_turn(moves, self._order, node.color, node.move, node.line)
        self._path[node] = before
        if node.comment:
            self._comments.setdefault(len(moves), []).append(node.comment)
        # A variation ends the reach of a result that was stated before it.
        if (
            node.properties
            or not node.parent
            or (node.is_variation and self._telling[-1].properties)
        ):
            self._telling.append(node)

    def _leave(self) -> None:
        node, before = self._path.popitem()
        if node.comment:
            texts = self._comments[len(self._moves)]
            texts.pop()
            if not texts:
                del self._comments[len(self._moves)]
        if self._telling[-1] is node:
            self._telling.pop()
        del self._moves[before:]

    def _check_late(self, properties: list[Property]) -> None:
        due = self._order[len(self._moves) % len(self._order)]
        for p in properties:
            if p.name in SET_UP and p.value.strip():
                reason = f"stones are set up ({p.name}) after the first move; a game has one start"
                raise RecordError(reason, line=p.line)
            if p.name == "PL" and PLAYERS.get(p.value.strip().lower()[:1]) != due:
                self._warn("PL", "PL after the first move is not followed", p.line)


def _colors_after(node: Node) -> Iterator[str]:
    while (children := node.children) and not sets_up(node := children[0]):
        if node.move:
            yield node.color


def _outcome(header: Header, nodes: list[Node]) -> tuple[Result, dict[str, str]]:
    """The result and `meta`. A result is that of the first line through its node."""
    meta = {"comment": nodes[0].comment}
    others: dict[str, str] = {}
    verdict = ending = ""
    for node in nodes:
        if node.is_variation:
            verdict = ending = ""
            others.pop("reason", None)
        for name, value, _, _ in node.properties or ():
            if name in META:
                meta[META[name]] = value
            elif name == "RU" and value.strip().lower() != header.rule:
                meta["rules"] = value
            elif name == "RE":
                verdict = value
            # c-gomoku-cli's reason. In the standard, TE praises a move.
            elif name == "TE" and len(value) > 1 and not node.move:
                ending = value
            elif name == OTHER_META:
                key, _, text = value.partition(":")
                others[unquote(key)] = text
    result, reason = result_named(verdict) if verdict else (None, "")
    meta |= {"reason": reason or ending, "verdict": "" if result else verdict} | others
    return result, {key: value for key, value in meta.items() if value.strip()}


def states_result(p: Property) -> bool:
    return p.name == "RE" or (p.name == OTHER_META and p.value.startswith("reason:"))


def _sole_result(tally: Tally) -> Result:
    results: tuple[Result, ...] = ("black", "draw", "white", None)
    found = [result for result, count in zip(results, tally, strict=True) if count]
    return found[0] if len(found) == 1 else None


def count_results(root: Node) -> None:
    """Counts each stated result along the first line through its node."""
    nodes: list[tuple[Node, Result]] = [(root, None)]
    for node, result in nodes:
        for p in node.properties or ():
            result = result_named(p.value)[0] if p.name == "RE" else result
        nodes += [(child, None if child.is_variation else result) for child in node.children]
        if result and not node.children:
            node.tally = Tally.of([result])
    for node, _ in reversed(nodes):
        if node.parent and any(node.tally):
            node.parent.tally = node.parent.tally.plus(node.tally)


def nodes_of(game: Game) -> list[Node]:
    """The root, then a node for each move."""
    nodes = [root_of(game)]
    for move, color in zip(game.moves, movers(game._first_stones()), strict=False):
        nodes.append(Node(nodes[-1], color, move).attach())
    for ply, text in game.comments.items():
        nodes[ply].comment = text or nodes[ply].comment
    return nodes


def root_of(game: Game) -> Node:
    """A root with the game's start, result and `meta`."""
    root, stated = Node(), []
    meta = {str(key): str(value) for key, value in game.meta.items()}
    if game.result == "draw":
        stated.append(("RE", "0"))
    elif game.result:
        stated.append(
            ("RE", f"{game.result[0].upper()}+{_REASONS.get(meta.get('reason', ''), '')}")
        )
    stated += [(name, meta.pop(key)) for name, key in META.items() if key in meta]
    # The root's comment is read into both `comments` and `meta`, unless XM says otherwise.
    root.comment = game.comments.get(0) or meta.get("comment", "")
    if root.comment and meta.setdefault("comment", "") == root.comment:
        del meta["comment"]
    stated += [(OTHER_META, f"{quote(key)}:{text}") for key, text in meta.items()]
    if game.start is not None:
        start = game._first_stones()
        letters, stones = sgf_letters(game.rule, game.size), start.to_array()
        for name, sign in (("AB", 1), ("AW", -1)):
            stated += [(name, letters[start.name(at)]) for at in np.flatnonzero(stones == sign)]
        stated.append(("PL", start.to_move[0].upper()))
        stated += [(STONES_LEFT, str(start.stones_left))] * (game.rule == "connect6")
    root.properties = [Property(name, value) for name, value in stated]
    return root
