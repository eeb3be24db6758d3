"""Reading games from a file, a folder, a zip or pasted text."""

from __future__ import annotations

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import IO, cast

from gomokit.records import _limits
from gomokit.records._error import NotGamesError, RecordError, warn
from gomokit.records._formats import SUFFIXES, UnknownFormatError, format_of, suffix_of
from gomokit.records._game import Game
from gomokit.records._notation import empty_board
from gomokit.records._source import Options, Record, Source, located
from gomokit.records._tree import GameTree, tree_of

_Found = Generator[Record | RecordError, None, None]
_OnError = Callable[[RecordError], object] | None

# zipfile raises the last two for encrypted members and for features that it lacks.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError)


def read_games(
    path: str | os.PathLike[str] | None = None,
    size: int | None = None,
    rule: str | None = None,
    encoding: str | None = None,
    *,
    text: str | None = None,
    on_error: Callable[[RecordError], object] | None = None,
    variations: bool = False,
) -> Iterator[Game]:
    """The games of a file, a folder or a zip, or of pasted `text`, read as they are asked for.

    `size` and `rule` apply where a file does not settle them, and `encoding` overrides detection.
    A bad file or game raises `RecordError`, or is passed to `on_error` as one and left out.
    With `variations`, every line of an SGF tree is a game, and not only the first.

    >>> [game.moves for game in read_games(text="h8i9g7\\nH8 H9")]
    [['h8', 'i9', 'g7'], ['h8', 'h9']]
    """
    options = Options(size, rule, encoding, variations=bool(variations))
    return cast(Iterator[Game], _records(path, text, options, on_error))


def read_trees(
    path: str | os.PathLike[str] | None = None,
    size: int | None = None,
    rule: str | None = None,
    encoding: str | None = None,
    *,
    text: str | None = None,
    on_error: Callable[[RecordError], object] | None = None,
) -> Iterator[GameTree]:
    """Each tree of an SGF file, or the one of a RenLib file, with the arguments of `read_games`.

    A game in any other format is a tree of one line.

    >>> [tree] = read_trees(text="(;B[hh](;W[hg])(;W[ig]))")
    >>> list(tree["h8"].children)
    ['h9', 'i9']
    """
    records = read_records(path, size, rule, encoding, text=text, on_error=on_error)
    return (tree_of(record) if isinstance(record, Game) else record for record in records)


def read_records(
    path: str | os.PathLike[str] | None = None,
    size: int | None = None,
    rule: str | None = None,
    encoding: str | None = None,
    *,
    text: str | None = None,
    on_error: _OnError = None,
) -> Iterator[Record]:
    """All that the files hold, for `write_games`: trees where the format has them, else games."""
    return _records(path, text, Options(size, rule, encoding, trees=True), on_error)


def _records(
    path: str | os.PathLike[str] | None, text: str | None, options: Options, on_error: _OnError
) -> Iterator[Record]:
    # A caller's mistakes are raised here, and are never put down to a file.
    empty_board(options.rule, options.size)
    try:
        "a".encode(options.encoding or "ascii")
    except LookupError:
        raise ValueError(f"unknown text encoding {options.encoding!r}") from None
    if on_error is not None and not callable(on_error):
        raise TypeError(f"on_error must be a function, such as print, not {on_error!r}")

    if path is not None and text is None:
        name = os.path.expanduser(os.fsdecode(path))
        os.stat(name)
        found = _folder(name, options) if os.path.isdir(name) else _file(name, options)
    elif path is None and isinstance(text, str):
        data = text.encode(errors="replace")
        found = _games(
            "<text>", lambda: (io.BytesIO(data), len(data)), replace(options, encoding="utf-8")
        )
    else:
        raise TypeError("pass either a path, or a string as text=")
    return _handled(found, on_error)


def _handled(found: _Found, on_error: _OnError) -> Iterator[Record]:
    # An error's traceback would keep the file open, and Windows would not let it be moved.
    with closing(found):
        for item in found:
            if not isinstance(item, RecordError):
                yield item
            elif on_error is None:
                raise item
            else:
                on_error(item)


def _folder(folder: str, options: Options) -> _Found:
    names: list[str] = []
    others: list[str] = []
    unreadable: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=unreadable.append):
        folders[:] = sorted(filter(_is_visible, folders))
        paths = (os.path.join(parent, file) for file in sorted(files) if _is_record(file))
        others += (file for file in files if _is_other(file))
        # Opening a pipe would wait for ever; a broken link is to be reported.
        names += (path for path in paths if os.path.isfile(path) or not os.path.exists(path))
    yield from (RecordError(str(error.strerror), error.filename) for error in unreadable)
    if not names and not unreadable:
        yield _nothing_in(folder)
    else:
        _report_others(folder, others)
    options = _among(names, options)
    for name in names:
        yield from _file(name, options)


def _file(name: str, options: Options) -> _Found:
    if suffix_of(name) == ".zip":
        return _zip(name, options)
    return _games(name, lambda: (open(name, "rb"), os.path.getsize(name)), options)


def _zip(name: str, options: Options) -> _Found:
    try:
        archive = zipfile.ZipFile(name)
    except (OSError, ValueError, *_ZIP_ERRORS) as error:
        yield RecordError(f"cannot open the zip, which may be cut short: {error}", name)
        return
    with archive:
        members = [member for member in archive.infolist() if _is_record(member.filename)]
        members.sort(key=lambda member: member.filename)
        allowed = _limits.ZIP_ALLOWANCE + _limits.ZIP_RATIO * os.path.getsize(name)
        if sum(member.file_size for member in members) > allowed:
            reason = f"the zip unpacks to more than the limit of {_limits.ZIP_RATIO} times its size"
            yield RecordError(reason, name)
            return
        if not members:
            yield _nothing_in(name)
        else:
            _report_others(name, list(filter(_is_other, archive.namelist())))
        options = _among([member.filename for member in members], options)
        for member in members:
            yield from _games(f"{name}/{member.filename}", partial(_open, archive, member), options)


def _open(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[IO[bytes], int]:
    if suffix_of(member.filename) == ".zip":
        raise RecordError("a zip inside a zip is not opened; unpack the outer one")
    # Only for these does zipfile stop unpacking at the size that a member declares.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise RecordError("packed with another method than deflate; unpack the zip")
    return archive.open(member), member.file_size


def _games(name: str, opener: Callable[[], tuple[IO[bytes], int]], options: Options) -> _Found:
    try:
        file, length = opener()
        with file:
            source = Source(name, file, length, options)
            format = format_of(source)
            for item in format.read(source):
                is_connect6 = not isinstance(item, RecordError) and item.rule == "connect6"
                if is_connect6 and not format.holds_connect6:
                    raise RecordError(f"{format.name} holds five in a row, not connect6")
                yield item
            source.count_warnings_left_out()
    except (OSError, ValueError) as error:
        is_note = isinstance(error, UnknownFormatError) and suffix_of(name) == ".txt"
        is_table = isinstance(error, NotGamesError) and options.in_collection
        if is_table or (is_note and options.among_psq):
            warn(f"passed over {located(error, name)}")
        else:
            yield located(error, name)
    except _ZIP_ERRORS as error:
        yield RecordError(f"cannot unpack it: {str(error) or 'the zip is cut short'}", name)


def _among(names: list[str], options: Options) -> Options:
    among_psq = any(suffix_of(name) in (".psq", ".rec") for name in names)
    return replace(options, in_collection=True, among_psq=among_psq)


def _is_visible(name: str) -> bool:
    return name in (".", "..") or not (name.startswith(".") or name == "__MACOSX")


def _is_record(path: str) -> bool:
    return suffix_of(path) in SUFFIXES and all(map(_is_visible, path.split("/")))


def _is_other(path: str) -> bool:
    is_file = not path.endswith("/") and all(map(_is_visible, path.split("/")))
    return is_file and not _is_record(path)


def _report_others(place: str, names: list[str]) -> None:
    if names:
        some = ", ".join(sorted(names)[:3]) + (f" and {len(names) - 3} more" * (len(names) > 3))
        warn(f"{place}: passed over {some}, as no format has such a suffix")


def _nothing_in(name: str) -> RecordError:
    return RecordError(f"holds no file that ends in {', '.join(SUFFIXES)}", name)
