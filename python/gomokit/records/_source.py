"""The interface between the formats and the code that finds and opens files."""

from __future__ import annotations

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import IO, TypeVar

from charset_normalizer import from_bytes

from gomokit._core import Board
from gomokit.records import _limits
from gomokit.records._error import RecordError
from gomokit.records._game import Game, Result

_Record = TypeVar("_Record")

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_HEAD_BYTES = 2**18


@dataclass(frozen=True)
class Format:
    name: str
    # The suffix that promises this format. Without one, a file is known by its `signature` alone.
    suffix: str | None
    # What the text starts with, as a pattern for any letter case. Binary formats have none.
    signature: str | None
    # Yields an error for a bad game that others may follow, and raises it otherwise.
    read: Callable[[Source], Iterable[Game | RecordError]]
    holds_connect6: bool = False


@dataclass(frozen=True)
class Options:
    """What is known from outside a file."""

    size: int | None
    rule: str | None
    encoding: str | None
    # Gomocup keeps tables and logs as .txt beside its games.
    among_psq: bool = False


class Source:
    """One open file, and the caller's choices for what it leaves unsaid."""

    def __init__(self, name: str, file: IO[bytes], length: int, options: Options) -> None:
        self.name, self.options = name, options
        self._file, self._length = file, length
        self.head = file.read(_HEAD_BYTES)

    @cached_property
    def data(self) -> bytes:
        if self._length <= _limits.FILE_BYTES:
            # Pipes and devices give their length as 0.
            data = self.head + self._file.read(self._length or _limits.FILE_BYTES)
            if len(data) <= _limits.FILE_BYTES:
                return data
        raise RecordError(f"the file is larger than the limit of {_limits.FILE_BYTES:,} bytes")

    @cached_property
    def text(self) -> str:
        """The whole file, with "\\n" for every line end."""
        stream = io.TextIOWrapper(io.BytesIO(self.data), self._encoding(self.data))
        return stream.read().lstrip("\ufeff")

    def pieces(self) -> Iterator[str]:
        """The text of an XML file of any length, decoded as its start suggests."""
        sample = self.head
        if len(sample) == _HEAD_BYTES:
            # An even offset at the end of a tag splits no character in any of the encodings.
            sample = sample[: sample.rfind(b">") & ~1]
        rest = iter(lambda: self._file.read(_HEAD_BYTES), b"")
        return codecs.iterdecode(chain([self.head], rest), self._encoding(sample))

    def _encoding(self, data: bytes) -> str:
        if self.options.encoding:
            return self.options.encoding
        # What a record declares about its encoding is often wrong, so only the bytes count.
        matches = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
        # They come best first, but bytes that are valid UTF-8 hardly ever are so by chance.
        best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
        if best is None:
            raise RecordError(
                "not text in UTF-8, UTF-16, GB18030 or cp1252: "
                "the file is binary, is cut short, or needs encoding="
            )
        return best.encoding

    def setting(
        self, rule: str | None = None, size: int | None = None, usual_rule: str = "freestyle"
    ) -> tuple[str, int]:
        """The rule and size: what the file states, or else the caller, or else what is usual."""
        size = self.options.size if size is None else size
        board = Board(rule=rule or self.options.rule or usual_rule, size=size)
        return board.rule, board.size

    def game(
        self,
        setting: tuple[str, int],
        moves: list[str],
        result: Result = None,
        meta: dict[str, str] | None = None,
    ) -> Game:
        check_count(len(moves))
        stated = {key: value for key, value in (meta or {}).items() if value.strip()}
        return Game(*setting, moves, result, stated, source=self.name)

    def attempt(
        self, line: int, build: Callable[[Source, _Record], Game], record: _Record
    ) -> Game | RecordError:
        """Builds one game of many, so that a bad one need not cost the rest of the file."""
        try:
            game = build(self, record)
        except ValueError as error:
            return located(error, self.name, line)
        vars(game)["source"] = f"{self.name}, line {line}"
        return game


def located(error: Exception, path: str, line: int | None = None) -> RecordError:
    if isinstance(error, RecordError):
        reason, line = error.reason, error.line or line
    elif isinstance(error, UnicodeError):
        reason = f"the text is cut short or needs another encoding= ({error})"
    else:
        reason = str(error)
    if "is off the" in reason:
        reason += "; if the file does not give the size, pass size="
    return RecordError(reason, path, line)


def check_count(moves: int) -> None:
    if moves > _limits.MOVES:
        raise RecordError(f"one game is longer than the limit of {_limits.MOVES:,} moves")
