"""RenjuNet `.rif`: XML tables of rules, players and tournaments, then the games. It is streamed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from xml.parsers import expat

from gomokit.records import _limits
from gomokit.records._error import RecordError, excerpt
from gomokit.records._game import Game
from gomokit.records._notation import rule_named, split_moves
from gomokit.records._results import Result
from gomokit.records._source import Format, Source

_SIZE = 15
_RIF_RULE = "1"
_RESULTS: dict[str, Result] = {"1": "black", "0": "white", "0.5": "draw"}
# The attributes of a game that hold an id: their key in `meta`, and the table that names the id.
_REFERENCES = {
    "black": ("black", "player"),
    "white": ("white", "player"),
    "tournament": ("event", "tournament"),
    "rule": ("rules", "rule"),
    "opening": ("opening", "opening"),
}
_TABLES = {table for _, table in _REFERENCES.values()}
# The text is decoded already, so the declaration has nothing to add.
_PROLOGUE = re.compile(r"\ufeff?\s*(<\?xml[^>]*>)?", re.I)
_CUT_SHORT = ("no element found", "unclosed token", "partial character", "unclosed CDATA section")


@dataclass
class _Entry:
    line: int
    attributes: dict[str, str]
    names: dict[tuple[str, str], str]
    move: str = ""
    info: str = ""


class _Database:
    """Keeps the names in the tables, and each game until it is taken from `finished`."""

    def __init__(self) -> None:
        self.finished: list[_Entry] = []
        self._names: dict[tuple[str, str], str] = {}
        self._path: list[str] = []
        self._entry: _Entry | None = None
        self._pending = 0
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartDoctypeDeclHandler = self._doctype
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._text

    def feed(self, text: str) -> None:
        """Parses the next piece; an empty one ends the file."""
        self._pending += len(text)
        try:
            self._parser.Parse(text, not text)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            what = "the file is cut short" if cause in _CUT_SHORT else "not well-formed XML"
            raise RecordError(f"{what}: {cause}", line=error.lineno) from None
        if self._pending > _limits.RECORD_BYTES:
            raise self._error(f"an element is over the limit of {_limits.RECORD_BYTES:,} bytes")

    def _error(self, reason: str) -> RecordError:
        return RecordError(reason, line=self._parser.CurrentLineNumber)

    def _doctype(self, _name: str, _system: str | None, _public: str | None, subset: int) -> None:
        if subset:
            raise self._error("a DOCTYPE that declares entities or defaults is refused")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.lower()
        if not self._path and tag != "database":
            raise self._error(f"not a RenjuNet file: its root is {excerpt(tag)}, not 'database'")
        if len(self._path) == _limits.NESTING:
            raise self._error(f"elements are nested deeper than the limit of {_limits.NESTING:,}")
        self._path.append(tag)
        attributes = {key.lower(): value.strip() for key, value in attributes.items()}
        if tag == "game":
            if self._entry:
                raise self._error("a game starts inside another")
            self._entry = _Entry(self._parser.CurrentLineNumber, attributes, self._names)
        elif tag in _TABLES:
            name = f"{attributes.get('name', '')} {attributes.get('surname', '')}"
            self._names[tag, attributes.get("id", "")] = name.strip()

    def _text(self, text: str) -> None:
        if self._entry and self._path[-1] == "move":
            self._entry.move += text
        elif self._entry and self._path[-1] == "info":
            self._entry.info += text

    def _end(self, _tag: str) -> None:
        if self._path.pop() == "game" and self._entry:
            self.finished.append(self._entry)
            self._entry = None
        if not self._entry:
            self._pending = 0


def _read(source: Source) -> Iterator[Game | RecordError]:
    database, pieces = _Database(), source.pieces()
    first = _PROLOGUE.sub(lambda found: "\n" * found[0].count("\n") + " ", next(pieces, ""), 1)
    for piece in chain([first], pieces, [""]):
        damage = []
        try:
            database.feed(piece)
        except RecordError as error:
            damage.append(error)
        # The games that come before any damage are good.
        yield from (source.attempt(entry.line, _game, entry) for entry in database.finished)
        database.finished.clear()
        if damage:
            raise damage[0]


def _game(source: Source, entry: _Entry) -> Game:
    meta = dict(entry.attributes, info=entry.info.strip())
    result = meta.pop("bresult", "")
    if result and result not in _RESULTS:
        raise RecordError(f"bresult is {excerpt(result)}, not 1, 0 or 0.5")
    for attribute, (key, table) in _REFERENCES.items():
        if number := meta.pop(attribute, ""):
            meta[key] = entry.names.get((table, number)) or f"id {number}"
    # Every game searches this name, so a huge one would multiply the work.
    name = meta.get("rules", "")[:100]
    rule: str | None
    # Tournament gomoku is played with exactly five.
    if re.search(r"gomoku|\bpro\b", name, re.I) and rule_named(name) != "freestyle":
        rule = "standard"
    else:
        rule = "renju" if entry.attributes.get("rule") == _RIF_RULE else source.rule(name)
    setting = source.setting(rule, _SIZE)
    return source.game(setting, split_moves(entry.move), _RESULTS.get(result), meta)


FORMAT = Format("RenjuNet XML", ".rif", r"<\?xml|<database", _read)
