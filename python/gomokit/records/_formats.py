"""Which format a file is in."""

from __future__ import annotations

import os
import re
import unicodedata

from gomokit.records import (
    _ccgc,
    _diagram,
    _moves,
    _offsets,
    _playok,
    _pos,
    _psq,
    _rec,
    _renlib,
    _rif,
    _sav,
    _sgf,
)
from gomokit.records._error import BINARY, RecordError, excerpt
from gomokit.records._scanner import ASIDE
from gomokit.records._source import Format, Source

_FORMATS: list[Format] = [
    *(module.FORMAT for module in (_psq, _rec, _sav, _sgf, _rif, _renlib, _pos, _playok, _ccgc)),
    *(module.FORMAT for module in (_diagram, _offsets, _moves)),
]
_BY_SUFFIX = {format.suffix: format for format in _FORMATS if format.suffix}
# KataGomo's self-play, a game a line.
_BY_SUFFIX[".sgfs"] = _sgf.FORMAT
SUFFIXES = (*_BY_SUFFIX, ".txt", ".renju", ".zip")

_OTHER_KINDS = {
    b"PK\x03\x04": "a zip archive",
    b"\x1f\x8b\x08": "a gzip archive",
    b"Rar!\x1a": "a RAR archive",
    b"7z\xbc\xaf": "a 7z archive",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"%PDF-": "a PDF document",
    b"version https://git-lfs": "a Git LFS pointer",
}
_WEB_PAGE = re.compile(r"<!doctype html|<html", re.I)
_FIRST_CONTENT = re.compile(rf"^[^\S\n]*(?!{ASIDE.pattern})(\S)", re.M)


class UnknownFormatError(RecordError):
    """Text that is in none of the formats."""


def suffix_of(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def format_of(source: Source) -> Format:
    """The format that the suffix promises, or else the one that the content shows."""
    promised = _BY_SUFFIX.get(suffix_of(source.name))
    if not source.head:
        raise UnknownFormatError("the file is empty")
    for magic, kind in _OTHER_KINDS.items():
        if source.head.startswith(magic):
            raise RecordError(f"this is {kind}, not a game record")
    is_markup = re.match(rb"[\xbb\xbf\xef\xfe\xff\0\s]*<", source.head)
    # RenjuNet's whole database is one file, which grows every year.
    if not (promised is _rif.FORMAT or (is_markup and not promised)):
        source.limit_size()
    if source.head.startswith(_renlib.MAGIC):
        return _agreed(promised, _renlib.FORMAT)
    if promised and not promised.signature:
        return promised

    text = source.first_piece
    first = _FIRST_CONTENT.search(text)
    if not first and not source.is_one_piece:
        return promised or _moves.FORMAT
    if not first:
        raise UnknownFormatError("the file is empty, but for blank lines or comments")
    start = text[first.start(1) : first.start(1) + 1000]
    line = text.count("\n", 0, first.start()) + 1
    if _WEB_PAGE.match(start):
        raise RecordError("this is a web page, not a game record", line=line)
    normalised = unicodedata.normalize("NFKC", start)
    for format in _FORMATS:
        # A psq file without its header reads like a list of offsets.
        is_bare_psq = promised is _psq.FORMAT and format is _offsets.FORMAT
        if format.signature and re.match(format.signature, normalised, re.I) and not is_bare_psq:
            return _agreed(promised, format, line)
    if "\0" in start:
        raise RecordError(BINARY)
    if promised:
        return promised
    words = excerpt(start.split("\n")[0])
    raise UnknownFormatError(f"not a game record in a known format: it starts {words}", line=line)


def _agreed(promised: Format | None, found: Format, line: int | None = None) -> Format:
    if promised and promised is not found:
        raise RecordError(
            f"the suffix promises {promised.name}, but the content looks like {found.name}; "
            f"rename it to {found.suffix or '.txt'}",
            line=line,
        )
    return found
