"""Bytes into text. The core's decoder, chardetng with encoding_rs, chooses the encoding."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain

from gomokit import _core

# SGF's and XML's.
_DECLARED = re.compile(rb"""(?:\bCA\s*\[\s*|<\?xml[^>]{1,40}encoding=["'])([\w.-]{1,40})""", re.I)


def decoded(head: bytes, rest: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    """The text in pieces, with "\\n" for every line end."""
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    yield from filter(None, map(line_ends.decode, _pieces(head, rest, encoding)))
    if last := line_ends.decode("", final=True):
        yield last


def _pieces(head: bytes, rest: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    chunks = chain([head], rest)
    if encoding:
        yield from codecs.iterdecode(chunks, encoding)
        return
    for chunk in chunks:
        # A file is not held whole, and its first foreign word may follow thousands of games.
        if chunk.isascii():
            yield chunk.decode()
            continue
        following, declared = next(chunks, b""), _DECLARED.search(head)
        decoder = _core.Decoder(chunk + following, not following, declared and declared[1])
        yield from (decoder.decode(data, False) for data in chain([chunk, following], chunks))
        yield decoder.decode(b"", True)
