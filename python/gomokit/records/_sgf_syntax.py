"""The syntax of SGF, read as the lines from the root of each tree to its leaves.

Libraries for Go hold a whole tree in memory, keep a node's properties in a dictionary, which loses
the order of moves that have no `;` between them, and pass over damaged text without a word.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from gomokit.records import _limits
from gomokit.records._error import RecordError, excerpt
from gomokit.records._node import Property
from gomokit.records._scanner import CONTENT, Scanner

# A bracket, or else a value with the ";" and the name before it, or else one of those alone.
_TOKEN = re.compile(
    r"\s*(?:([()])|(;\s*)?(?:([0-9]?[A-Za-z]+)\s*)?\[([^\\\]]*(?:\\.[^\\\]]*)*)\]|(;)|([A-Za-z]+))",
    re.S,
)
_STRUCTURE = re.compile(r"\(\s*(?:[;(]|[A-Za-z]+\s*\[|\Z)|[\[\]]")
_ESCAPE = re.compile(r"\\(?:\n|(.))", re.S)
# A long value counts as several.
_CHARACTERS_PER_PROPERTY = 1000


class Branch(NamedTuple):
    """The nodes from the root to a leaf, but for those without any property."""

    nodes: list[list[Property]]
    # How many of them an earlier branch has too.
    shared: int
    # Whether the first of them is the root.
    starts_at_root: bool
    # Where it leaves the earlier branches.
    line: int
    # The work of reading it, counted in properties, and that of reading the tree up to here.
    weight: int
    weight_so_far: int


def escape(text: str) -> str:
    return re.sub(r"([\\\]])", r"\\\1", text)


def weight_of(value: str) -> int:
    return 1 + len(value) // _CHARACTERS_PER_PROPERTY


def trees(scanner: Scanner) -> Iterator[Iterator[Branch]]:
    """The branches of each tree. A branch is valid only until the next one is asked for."""
    is_empty = True
    # Prose may stand around the trees, but no remains of one.
    while start := scanner.skip_to(_STRUCTURE):
        if not start[0].startswith("("):
            reason = "not SGF, or damaged: a value stands outside any game"
            raise RecordError(reason, line=scanner.line)
        yield _branches(scanner)
        is_empty = False
    if is_empty:
        raise RecordError("not SGF: no game starts with '(;'", line=1)


def _branches(scanner: Scanner) -> Iterator[Branch]:
    nodes: list[list[Property]] = []
    # At each "(" that is still open: the length of `nodes`, and the weight.
    forks: list[tuple[int, int]] = []
    name, shared, first_line, weight, total = "", 0, scanner.line, 0, 0
    marks_seen, starts_at_root = 0, False
    is_leaf = is_new_node = True
    while True:
        token = scanner.take(_TOKEN) or _token_after_a_gap(scanner)
        mark, semicolon, word, value, lone_semicolon, lone_word = token.groups()
        if mark or semicolon or lone_semicolon:
            name, is_new_node, marks_seen = "", True, marks_seen + 1
        if word := word or lone_word:
            name = word.upper() if len(word) <= 2 else _short_name(word)
        if value is not None:
            line = scanner.line - value.count("\n")
            if not name:
                raise RecordError(f"unexpected {excerpt(f'[{value}]')} in SGF", line=line)
            if is_new_node:
                # Only "(;" stands before the root.
                is_at_root = marks_seen <= 2 and len(forks) == 1
                starts_at_root, is_new_node = starts_at_root or is_at_root, False
                nodes.append([])
            if "\\" in value:
                nodes[-1].append(Property(name, _ESCAPE.sub(r"\1", value), line, value))
            else:
                nodes[-1].append(Property(name, value, line))
            added = weight_of(value)
            weight, total = weight + added, total + added
            if weight > _limits.PROPERTIES:
                raise _over_the_limit(_limits.PROPERTIES, "properties", line)
        # Against the standard, nodes may follow a variation; they make one more.
        if not is_leaf and mark != ")":
            is_leaf, first_line = True, scanner.line
        if mark == "(":
            forks.append((len(nodes), weight))
            if len(forks) > _limits.NESTING:
                raise _over_the_limit(_limits.NESTING, "nested variations", scanner.line)
        elif mark == ")":
            if is_leaf and (len(nodes) > shared or not shared):
                yield Branch(nodes, shared, starts_at_root, first_line, weight, total)
                shared = len(nodes)
            kept, weight = forks.pop()
            del nodes[kept:]
            is_leaf, shared = False, min(shared, kept)
            if not forks:
                return


def _short_name(word: str) -> str:
    """Old files spell names out, as in "SiZe", where only the capitals count."""
    return re.sub("[a-z]", "", word) or word.upper()


def _token_after_a_gap(scanner: Scanner) -> re.Match[str]:
    stray = scanner.skip_to(CONTENT)
    if token := scanner.take(_TOKEN):
        return token
    if not stray:
        reason = "the file is cut short: a '(' is never closed"
    elif stray[0] != "[":
        reason = f"unexpected {excerpt(stray[0])} in SGF"
    elif scanner.has_over_a_record_left():
        reason = f"a value is longer than the limit of {_limits.RECORD_BYTES:,} characters"
    else:
        reason = "the file is cut short: a '[' is never closed"
    raise RecordError(reason, line=scanner.line)


def _over_the_limit(limit: int, what: str, line: int) -> RecordError:
    return RecordError(f"one game has more than the limit of {limit:,} {what}", line=line)
