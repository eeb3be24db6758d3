"""Bytes into text. chardet names the encoding, and its answer is final."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

import chardet
from chardet.registry import lookup_encoding

from gomokit.records._error import BINARY, RecordError

_USUAL = ["utf-8", "utf-16", "gb18030", "cp1252"]
# SGF's and XML's. It is often false, so it only joins the candidates.
_DECLARED = re.compile(rb"""(?:\bCA\s*\[\s*|<\?xml[^>]{1,40}encoding=["'])([\w.-]{1,40})""", re.I)
# chardet knows prose, and overlooks a Chinese name among forty moves. So it is shown the words that
# are not ASCII, which in UTF-16 are all of them. The file's first byte leads them, or else a name
# such as "MZé" would pass for the signature of a program.
_FOREIGN_WORD = re.compile(
    rb"\A(?:\xff\xfe|\xfe\xff)(?s:.*)|\A[\0-\x7f]"
    rb"|(?<![\x80-\xff])[A-Za-z]{0,12}(?:[\x80-\xff]+[\0-\x7f])+[a-z]{0,12}"
)
_WORDS_SHOWN = 500


def encoding_of(data: bytes, head: bytes = b"") -> str:
    """The encoding of `data`, from a file that starts with `head`."""
    declared = _DECLARED.search(head)
    known = declared and lookup_encoding(declared[1].decode())
    encoding = chardet.detect(
        b"".join(word[0] for word in islice(_FOREIGN_WORD.finditer(data), _WORDS_SHOWN)),
        include_encodings=[*_USUAL, known] if known else _USUAL,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        raise RecordError(BINARY)
    return encoding


def decoded(head: bytes, rest: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    """The text in pieces, with "\\n" for every line end."""
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    yield from filter(None, map(line_ends.decode, _pieces(head, rest, encoding)))
    if last := line_ends.decode("", final=True):
        yield last


def _pieces(head: bytes, rest: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    for chunk in chain([head], rest):
        # A file is not held whole, and its first foreign word may follow thousands of games.
        if not encoding and chunk.isascii():
            yield chunk.decode()
            continue
        following = next(rest, b"")
        encoding = encoding or encoding_of(chunk + (following or b"\n"), head)
        yield from codecs.iterdecode(chain([chunk, following], rest), encoding)
