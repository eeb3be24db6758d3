"""A dataset's folder: finding its shards, and adding to it safely."""

from __future__ import annotations

import logging
import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from gomokit._support.files import atomically, full_path, is_shard
from gomokit.data._shard import DatasetError, Shard, joint_engine

_LOCK = ".lock"
# A whole dataset is made in here and then moved out. While it exists, the folder is no dataset.
_UNFINISHED = ".unfinished"


def shards_in(folder: Path) -> list[Shard]:
    """The shards in the order of their games. They must all belong to one dataset."""
    paths = sorted(folder.iterdir())
    if folder / _UNFINISHED in paths:
        raise DatasetError(
            f"{folder} is unfinished: another writer is using it, or was stopped; "
            "if so, make that call again"
        )
    shards = sorted(map(Shard.open, filter(is_shard, paths)), key=lambda shard: shard.first)
    for before, shard in pairwise(shards):
        check_settings(shard, before.settings, f"{before.source!s} has")
        if shard.first < before.first + before.games:
            raise DatasetError(f"{before.source!s} and {shard.source!s} hold the same games")
        if before.sequel == "none":
            raise DatasetError(f"{shard.source!s} follows the last shard, {before.source!s}")
    return shards


def check_settings(shard: Shard, settings: dict[str, Any], other: str) -> None:
    for name in {**shard.settings, **settings}:
        if shard.settings.get(name) != settings.get(name):
            raise DatasetError(
                f"{shard.source!s} was made with other settings: its {name} is "
                f"{shard.settings.get(name)!r}, but {other} {settings.get(name)!r}"
            )


def warn_of_gaps(folder: Path, shards: list[Shard]) -> None:
    if missing := shards[-1].first + shards[-1].games - sum(shard.games for shard in shards):
        logging.getLogger("gomokit").warning("%s lacks the shards of %d games", folder, missing)
    if shards[-1].sequel == "required":
        logging.getLogger("gomokit").warning("%s lacks its last shards", folder)


def warn_of_a_mix(place: object, engines: Iterable[str | None]) -> None:
    if ";" in (names := joint_engine(engines) or ""):
        logging.getLogger("gomokit").warning(
            "%s mixes games from different versions of the built-in engine, whose labels and "
            "balanced openings differ: %s",
            place,
            names,
        )


class Writer:
    """The shards of self-play that is being made, in a folder or in memory."""

    def __init__(self, folder: Path | None, settings: dict[str, Any]) -> None:
        self._folder = folder
        self.shards = [] if folder is None else shards_in(folder)
        for shard in self.shards:
            check_settings(shard, settings, "this call has")
            if shard.sequel != "optional":
                raise DatasetError(
                    f"{shard.source!s} holds games that were chosen or merged, so it cannot be "
                    "extended; choose a new folder"
                )
            shard.read()
        self._engines = {shard.engine for shard in self.shards}
        warn_of_a_mix(folder, self._engines)

    def add(self, data: bytes) -> Shard:
        shard = Shard.open(data)
        if shard.engine not in self._engines:
            self._engines.add(shard.engine)
            warn_of_a_mix(self._folder or "the dataset", self._engines)
        if self._folder is not None:
            shard = replace(shard, source=_store(self._folder, shard.name, data))
        self.shards.append(shard)
        return shard


def _store(folder: Path, name: str, data: bytes) -> Path:
    path, copies = folder / name, 1
    # A shard is known by its header, so the name may be that of another which was renamed.
    while os.path.lexists(path):
        copies += 1
        path = folder / name.replace(".", f"-{copies}.")
    with atomically(path) as file:
        file.write(data)
    return path


@contextmanager
def writing(path: str | os.PathLike[str] | None, settings: dict[str, Any]) -> Iterator[Writer]:
    if path is None:
        yield Writer(None, settings)
        return
    folder = full_path(path)
    with _lock(folder):
        for leftover in folder.glob(".games-*.partial"):
            leftover.unlink()
        yield Writer(folder, settings)


def write_whole(folder: Path, shards: Iterable[bytes]) -> None:
    """Fills a new folder. Some of the shards would pass for all, so it opens only when whole."""
    unfinished = folder / _UNFINISHED
    with _lock(folder, leave_file=False):
        if unfinished.exists():
            _discard(folder)
        if held := next((path for path in folder.iterdir() if path.name != _LOCK), None):
            raise DatasetError(f"{folder} is not empty: it holds {held.name}; choose a new folder")
        unfinished.mkdir()
        try:
            for data in shards:
                _store(unfinished, Shard.open(data).name, data)
            for path in sorted(unfinished.iterdir()):
                path.replace(folder / path.name)
        except BaseException:
            _discard(folder)
            raise
        unfinished.rmdir()


def _discard(folder: Path) -> None:
    for path in folder.glob("games-*.parquet"):
        path.unlink()
    shutil.rmtree(folder / _UNFINISHED)


@contextmanager
def _lock(folder: Path, leave_file: bool = True) -> Iterator[None]:
    """SQLite's file lock works on every system and between threads, ends with its process, and,
    unlike `flock`, is not kept alive by forked workers. The file stays empty."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / _LOCK
    is_removed = not leave_file and not path.exists()
    path.touch()
    before = path.stat()
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
        try:
            database.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            # The last holder may have removed the file that was opened.
            if not os.path.samestat(before, path.stat()):
                raise FileNotFoundError("its lock was replaced")
        except (sqlite3.OperationalError, FileNotFoundError) as error:
            raise DatasetError(f"another writer is using {folder} ({error})") from None
        try:
            yield
        finally:
            if is_removed:
                with suppress(OSError):  # Windows removes no open file.
                    path.unlink()
