"""The interface between the formats and the code that finds and opens files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import IO, TypeAlias, TypeVar, cast

from gomokit._core import Board
from gomokit.records._decoding import decoded
from gomokit.records._error import RecordError, excerpt, for_terminal, warn
from gomokit.records._game import Game
from gomokit.records._limits import check_count, check_file_size
from gomokit.records._notation import check_length, empty_board, rule_named
from gomokit.records._results import Result, result_named
from gomokit.records._scanner import Scanner
from gomokit.records._tree import GameTree

Record: TypeAlias = Game | GameTree
_Text = TypeVar("_Text")
_Made = TypeVar("_Made")

_CHUNK_BYTES = 2**18
# A file gives this many warnings of one kind, and then their number.
_WARNINGS_OF_A_KIND = 3
_KINDS_OF_WARNING = 20
# SGF's words for a game without a result.
_NO_RESULT = ("?", "void", "*")
_CARO_WITH_OVERLINES = "8"


@dataclass(frozen=True)
class Format:
    name: str
    # The suffix that promises this format. Without one, a file is known by its `signature` alone.
    suffix: str | None
    # What the text starts with, as a pattern for any letter case. Without one, the suffix decides.
    signature: str | None
    # Yields an error for a bad game that others may follow, and raises it otherwise.
    read: Callable[[Source], Iterable[Record | RecordError]]
    holds_connect6: bool = False


@dataclass(frozen=True)
class Options:
    """What is known from outside a file."""

    size: int | None
    rule: str | None
    encoding: str | None
    variations: bool = False
    # Whether SGF and RenLib give whole trees, in place of games.
    trees: bool = False
    in_collection: bool = False
    # Gomocup keeps tables and logs as .txt beside its games.
    among_psq: bool = False


class Source:
    """One open file, and the caller's choices for what it leaves unsaid."""

    def __init__(self, name: str, file: IO[bytes], length: int, options: Options) -> None:
        self.name, self.options = name, options
        self._file, self._length = file, length
        self.head = file.read(_CHUNK_BYTES)
        self.is_one_piece = len(self.head) < _CHUNK_BYTES
        self._has_size_limit = False
        self._rest = self._later_chunks()
        self._pieces = decoded(self.head, self._rest, options.encoding)
        self._warnings: Counter[str] = Counter()
        self._line: int | None = None

    def limit_size(self) -> None:
        self._has_size_limit = True
        check_file_size(self._length)

    def chunks(self) -> Iterator[bytes]:
        """The bytes. Like the text, they can be read once."""
        return chain([self.head], self._rest)

    @cached_property
    def first_piece(self) -> str:
        return next(self._pieces, "").lstrip("\ufeff")

    def pieces(self) -> Iterator[str]:
        """The text, with "\\n" for every line end."""
        return chain([self.first_piece], self._pieces)

    def scanner(self) -> Scanner:
        return Scanner(self.pieces())

    def lines_of_one_game(self) -> list[tuple[int, str]]:
        """The numbered lines that are not blank, of a file that is a single record."""
        text = ""
        for piece in self.pieces():
            check_length(text := text + piece)
        numbered = enumerate(map(str.strip, text.split("\n")), 1)
        if not text.strip():
            raise RecordError("the file is empty, but for blank lines")
        return [(number, line) for number, line in numbered if line]

    def _later_chunks(self) -> Iterator[bytes]:
        # Pipes and devices give their length as 0, so it is counted too.
        length = len(self.head)
        while chunk := self._file.read(_CHUNK_BYTES):
            length += len(chunk)
            if self._has_size_limit:
                check_file_size(length)
            yield chunk

    def warn(self, kind: str, message: str, line: int | None = None) -> None:
        """Reports a part of a game that is not read, or the reading that was taken."""
        self._warnings[kind] += 1
        if self._warnings[kind] <= _WARNINGS_OF_A_KIND:
            warn(RecordError(message, self.name, line or self._line))

    def warn_once(self, message: str, line: int | None = None) -> None:
        """Reports what holds for the whole file."""
        if message not in self._warnings and len(self._warnings) < _KINDS_OF_WARNING:
            self.warn(message, message, line)

    def count_warnings_left_out(self) -> None:
        for kind, count in self._warnings.items():
            if count > _WARNINGS_OF_A_KIND:
                warn(f"{self.name}: {count - _WARNINGS_OF_A_KIND} more warnings about {kind}")

    def rule(self, name: str) -> str | None:
        """The rule that the file names. One that is not understood is reported."""
        rule = rule_named(name)
        if name.strip() and not (rule or self.options.rule):
            if name.strip() == _CARO_WITH_OVERLINES:
                raise RecordError(
                    "Gomocup's rule 8, caro in which an overline wins, is not supported; "
                    "pass rule= to read the moves under another"
                )
            self.warn_once(f"the rule {excerpt(name)} is not understood; pass rule= to name it")
        return rule

    def result(self, text: str, meta: dict[str, str]) -> tuple[Result, str]:
        """The result and reason that the file states. Other words are kept, and reported."""
        result, reason = result_named(text)
        if not result and text.strip():
            meta["verdict"] = text
            if text.strip().lower() not in _NO_RESULT:
                kept = 'it is kept in meta["verdict"]'
                self.warn("results", f"the result {excerpt(text)} is not understood; {kept}")
        return result, reason

    def setting(
        self, rule: str | None = None, size: int | None = None, usual_rule: str | None = None
    ) -> tuple[str | None, int]:
        """The rule and size: what the file states, or else the caller, or else the format."""
        rule = rule or self.options.rule or usual_rule
        board = empty_board(rule, self.options.size if size is None else size)
        return rule and board.rule, board.size

    @property
    def place(self) -> str:
        """The file, and the line of the record that is being read."""
        return for_terminal(f"{self.name}, line {self._line}" if self._line else self.name)

    def game(
        self,
        setting: tuple[str | None, int],
        moves: list[str] | str,
        result: Result = None,
        meta: dict[str, str] | None = None,
        start: Board | None = None,
        comments: dict[int, str] | None = None,
    ) -> Game:
        stated = {key: value for key, value in (meta or {}).items() if value.strip()}
        typed = cast(list[str], moves)
        game = Game(
            *setting, typed, result, stated, source=self.place, start=start, comments=comments or {}
        )
        check_count(len(game.moves))
        return game

    def attempt(
        self, line: int, build: Callable[[Source, _Text], _Made], record: _Text
    ) -> _Made | RecordError:
        """Builds one game of many, so that a bad one need not cost the rest of the file."""
        self._line = line
        try:
            return build(self, record)
        except ValueError as error:
            return located(error, self.name, line)
        finally:
            self._line = None


def located(error: Exception, path: str, line: int | None = None) -> RecordError:
    if isinstance(error, RecordError):
        reason, line = error.reason, error.line or line
    elif isinstance(error, UnicodeError):
        reason = f"the text is binary, is cut short or needs another encoding= ({error})"
    else:
        reason = str(error)
    if "is off the" in reason:
        reason += "; if the file does not give the size, pass size="
    return RecordError(reason, path, line)
