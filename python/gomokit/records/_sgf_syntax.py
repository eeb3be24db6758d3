"""The syntax of SGF, read as the main line of each tree.

Libraries for Go keep a node's properties in a dictionary, which loses the order of moves that have
no `;` between them, and pass over damaged text without a word.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from gomokit.records import _limits
from gomokit.records._error import RecordError, excerpt

_TOKEN = re.compile(r"\s*(?:([();])|([A-Za-z]+)|\[([^\\\]]*(?:\\.[^\\\]]*)*)\]|(\S))", re.S)
_STRUCTURE = re.compile(r"\(\s*(?:[;(]|[A-Za-z]+\[|\Z)|[\[\]]")
_ESCAPE = re.compile(r"\\(?:\n|(.))", re.S)


class Property(NamedTuple):
    name: str
    value: str
    line: int
    in_root: bool


def escape(text: str) -> str:
    return re.sub(r"([\\\]])", r"\\\1", text)


def main_lines(text: str) -> Iterator[tuple[int, list[Property]]]:
    """The first line of each tree, and its properties along the first branch."""
    at, line = 0, 1
    # Prose may stand around the trees, but no remains of one.
    while start := _STRUCTURE.search(text, at):
        line += text.count("\n", at, start.start())
        if not start[0].startswith("("):
            raise RecordError("not SGF, or damaged: a value stands outside any game", line=line)
        properties, at = _tree(text, start.start(), line)
        yield line, properties
        line += text.count("\n", start.start(), at)
    if not at:
        raise RecordError("not SGF: no game starts with '(;'", line=1)


def _tree(text: str, at: int, line: int) -> tuple[list[Property], int]:
    properties: list[Property] = []
    depth, nodes, name, on_main_line = 0, 0, "", True
    while token := _TOKEN.match(text, at, at + _limits.RECORD_BYTES):
        mark, word, value, stray = token.groups()
        start = token.start(token.lastindex or 0)
        line += text.count("\n", at, start)
        at = token.end()
        if word:
            # Old files spell names out, as in "SiZe", where only the capitals count.
            name = re.sub("[a-z]", "", word) if len(word) > 2 else word.upper()
            name = name or word.upper()
        elif value is not None and name:
            if on_main_line:
                properties.append(Property(name, _ESCAPE.sub(r"\1", value), line, nodes <= 1))
            line += value.count("\n")
        elif mark:
            name = ""
            nodes += mark == ";"
            depth += (mark == "(") - (mark == ")")
            on_main_line &= mark != ")"
            if depth == 0:
                return properties, at
            if depth > _limits.NESTING:
                reason = f"variations are nested deeper than the limit of {_limits.NESTING:,}"
                raise RecordError(reason, line=line)
        elif stray == "[" and len(text) - start >= _limits.RECORD_BYTES:
            reason = f"a value is longer than the limit of {_limits.RECORD_BYTES:,} bytes"
            raise RecordError(reason, line=line)
        elif stray == "[":
            raise RecordError("the file is cut short: a '[' is never closed", line=line)
        else:
            raise RecordError(f"unexpected {excerpt(token[0].strip())} in SGF", line=line)
        if len(properties) > _limits.PROPERTIES:
            reason = f"one game has more than the limit of {_limits.PROPERTIES:,} properties"
            raise RecordError(reason, line=line)
    raise RecordError("the file is cut short: a '(' is never closed", line=line)
