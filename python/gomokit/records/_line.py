"""A line of a tree as a `Game`, and a `Game` as a line."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from urllib.parse import quote, unquote

import numpy as np

from gomokit.records._error import RecordError
from gomokit.records._game import Game
from gomokit.records._limits import check_count
from gomokit.records._node import Header, Node, Property, Tally
from gomokit.records._notation import sgf_letters
from gomokit.records._results import RESIGNATION, Result, result_named
from gomokit.records._sgf_names import META, OTHER_META, SET_UP, STONES_LEFT
from gomokit.records._start import PLAYERS, Warn, sets_up, start_of
from gomokit.records._turns import MovesInTurn, movers

_REASONS = {RESIGNATION: "R", "time": "T", "forfeit": "F"}
# So many moves show who starts, and with how many stones.
_FIRST_MOVES = 3


def game_of(header: Header, end: Node, place: str | None, warn: Warn = lambda *_: None) -> Game:
    """The game that leads to `end`."""
    path = end.path()
    played = [node for node in path if node.move]
    first_move = path.index(played[0]) if played else len(path)
    early = [p for node in path[:first_move] if node.properties for p in node.properties]
    colors = chain((node.color for node in played), _colors_after(end))
    start = start_of(header, early, list(islice(colors, _FIRST_MOVES)), warn)
    moves, comments = _moves_and_comments(path, MovesInTurn(start), warn)
    result, meta = _outcome(header, path)
    if header.is_merged:
        result = _sole_result(end.tally)
    return Game._unchecked(
        header.rule, start, moves=moves, result=result, meta=meta, source=place, comments=comments
    )


def _colors_after(node: Node) -> Iterator[str]:
    while (children := node.children) and not sets_up(node := children[0]):
        if node.move:
            yield node.color


def _moves_and_comments(
    path: list[Node], plies: MovesInTurn, warn: Warn
) -> tuple[list[str], dict[int, str]]:
    comments: dict[int, list[str]] = {}
    for node in path:
        if node.move:
            plies.add(node.color, node.move, node.line)
        if node.comment:
            comments.setdefault(len(plies.moves), []).append(node.comment)
        if not (node.properties and plies.moves):
            continue
        for p in node.properties:
            if p.name in SET_UP and p.value.strip():
                reason = f"stones are set up ({p.name}) after the first move; a game has one start"
                raise RecordError(reason, line=p.line)
            is_due = PLAYERS.get(p.value.strip().lower()[:1]) == plies.to_move
            if p.name == "PL" and not (node.move or is_due):
                warn("PL", "PL after the first move is not followed", p.line)
    check_count(len(plies.moves))
    return plies.moves, {ply: "\n".join(texts) for ply, texts in comments.items()}


def _outcome(header: Header, path: list[Node]) -> tuple[Result, dict[str, str]]:
    """The result and `meta`. A result is that of the first line through its node."""
    meta = {"comment": path[0].comment}
    others: dict[str, str] = {}
    verdict = ending = ""
    for node in [node for node in path if node.properties or node.is_variation]:
        if node.is_variation:
            verdict = ending = ""
            others.pop("reason", None)
        for name, value, *_ in node.properties or ():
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
