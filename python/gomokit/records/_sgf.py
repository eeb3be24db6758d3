"""SGF: five in a row, and Connect6 as Little Golem, KataGomo and Taiwanese programs write it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from gomokit.records import _limits
from gomokit.records._error import RecordError, excerpt
from gomokit.records._line import Lines, count_results
from gomokit.records._node import Header, Property
from gomokit.records._notation import rule_named
from gomokit.records._sgf_names import COLORS, CONNECT6, GOMOKU, SET_UP, TALLY
from gomokit.records._sgf_nodes import NodeMaker
from gomokit.records._sgf_syntax import Branch, trees
from gomokit.records._source import Format, Record, Source
from gomokit.records._tree import GameTree
from gomokit.records._turns import opens_like_connect6

# Editors made for Go write 1, and some Renju programs 5.
_GAMES = ("", "1", GOMOKU, "5", CONNECT6)
_MINIZERO_GAME = re.compile(r"(gomoku|connect6)(?:_oo)?_([0-9]{1,2})x\2", re.I)


def _read(source: Source) -> Iterator[Record | RecordError]:
    for tree in trees(source.scanner()):
        main = next(tree)
        maker = source.attempt(main.line, _maker, main)
        if isinstance(maker, RecordError):
            yield maker
        elif source.options.trees:
            yield source.attempt(main.line, _tree, (maker, chain([main], tree)))
        elif source.options.variations:
            yield from _every_line(source, maker, chain([main], tree))
        else:
            yield _main_line(source, maker, main, tree)
        # The rest of a tree that was refused.
        for _ in tree:
            pass


def _main_line(
    source: Source, maker: NodeMaker, main: Branch, others: Iterator[Branch]
) -> Record | RecordError:
    game = source.attempt(main.line, _game, (maker, Lines(maker.header, source.warn), main))
    if count := sum(1 for _ in others):
        lines = "1 line" if count == 1 else f"{count} lines"
        hint = "variations=True, or read_trees, reads them all"
        source.warn("variations", f"read the main line and left out {lines}; {hint}", main.line)
    return game


def _every_line(
    source: Source, maker: NodeMaker, branches: Iterator[Branch]
) -> Iterator[Record | RecordError]:
    lines, unfolded = Lines(maker.header, source.warn), 0
    for branch in branches:
        unfolded += branch.weight
        if unfolded > _limits.TREE_ALLOWANCE + _limits.SGF_RATIO * branch.weight_so_far:
            raise RecordError(
                f"as games, the tree unfolds to more than the limit of {_limits.SGF_RATIO} times "
                "its properties; read_trees reads it",
                line=branch.line,
            )
        yield source.attempt(branch.line, _game, (maker, lines, branch))


def _game(source: Source, record: tuple[NodeMaker, Lines, Branch]) -> Record:
    maker, lines, branch = record
    return lines.game(maker.leaf(branch), source.place)


def _tree(source: Source, record: tuple[NodeMaker, Iterator[Branch]]) -> Record:
    maker, branches = record
    for branch in branches:
        maker.leaf(branch)
    if not maker.header.is_merged:
        count_results(maker.root)
    return GameTree._of(maker.header, maker.root)


def _maker(source: Source, main: Branch) -> NodeMaker:
    """Takes the rule and the size of a tree from its main line."""
    properties = list(chain.from_iterable(main.nodes))
    info = {p.name: p.value for p in properties}
    if minizero := _MINIZERO_GAME.fullmatch(info.get("GM", "").strip()):
        stated = "connect6" if minizero[1].lower() == "connect6" else None
        rule, size = source.setting(stated, int(minizero[2]), usual_rule="standard")
    else:
        stated = _rule(source, info, properties)
        rule, size = source.setting(stated, _size(source, info, stated))
    return NodeMaker(source, Header(rule, size, source.place, TALLY in info), bool(minizero))


def _size(source: Source, info: dict[str, str], rule: str | None) -> int | None:
    stated = re.fullmatch(r"([0-9]{1,9})(\s*:\s*\1)?|", info.get("SZ", "").strip())
    if not stated:
        raise RecordError(f"the size {excerpt(info['SZ'])} is not that of a square board")
    size = int(stated[1]) if stated[1] else None
    may_be_go = info.get("GM", "").strip() in ("", "1") and not (rule or source.options.rule)
    if may_be_go and size != 15 and re.search("[1-9]", info.get("KM", "")):
        raise RecordError("this has a komi, so it looks like Go; pass rule= if it is not")
    return size


def _rule(source: Source, info: dict[str, str], properties: list[Property]) -> str | None:
    kind, name = info.get("GM", "").strip(), info.get("RU", "")
    if kind not in _GAMES:
        raise RecordError(f"GM[{excerpt(kind)[1:-1]}] is another game than Gomoku or Connect6")
    rule = rule_named(name)
    # KataGomo calls Connect6 "freestyle", since there too a longer row wins.
    is_open = "basicrule" in name.lower() if rule == "freestyle" else not rule and kind != GOMOKU
    is_expected = source.options.rule == "connect6"
    if kind == CONNECT6 or (is_open and _is_connect6(info, properties, is_expected)):
        return "connect6"
    return source.rule(name)


def _is_connect6(info: dict[str, str], properties: list[Property], is_expected: bool) -> bool:
    played = [p for p in properties if p.name in COLORS]
    is_set_up = any(p.name in SET_UP and p.value.strip() for p in properties)
    if any(len(move.value) > 2 and re.search("[0-9][a-z]", move.value, re.I) for move in played):
        return True
    colors = [COLORS[move.name] for move in played[:5]]
    if is_set_up or colors[:1] == ["white"]:
        order = "".join(move.name for move in played[:5])
        if len(order) >= 3 or order in ("BB", "WW"):
            return order in "BBWW" * 2
    elif len(colors) >= 3:
        return opens_like_connect6(colors) and colors[3:] != ["black", "white"]
    # Too short for the colours to tell, which leaves the habits of the dialects.
    if is_expected or rule_named(info.get("EV", "")) == "connect6":
        return True
    bare = not info.keys() & {"GM", "SZ"}
    return bare and any(re.fullmatch("[A-Z]{2}|[A-Za-z][0-9]+", move.value) for move in played)


FORMAT = Format("SGF", ".sgf", r"\(\s*(;|[a-z]+\s*\[)", _read, holds_connect6=True)
