"""A dataset's folder: finding its shards, and adding to it safely."""

from __future__ import annotations

import logging
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn

from gomokit._support.files import LOCK, atomically, full_path, is_shard, locked
from gomokit.data._identity import ANSWERS, reconciled
from gomokit.data._shard import FORMAT, DatasetError, Shard, engine_of

_ADVICE = "use a new folder, and open both as one with Dataset([old, new])"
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


def check_settings(shard: Shard, settings: dict[str, Any], other: str, advice: str = "") -> None:
    for name in {**shard.settings, **settings}:
        if (theirs := shard.settings.get(name)) != (ours := settings.get(name)):
            cause = f"other settings: its {name} is {theirs!r}, but {other} {ours!r}"
            cause = (
                "another network or agent, which answers otherwise" if name == ANSWERS else cause
            )
            raise DatasetError(f"{shard.source!s} was made with {cause}{advice}")


def warn_of_gaps(folder: Path, shards: list[Shard]) -> None:
    last, warn = shards[-1], logging.getLogger("gomokit").warning
    held = {unit: sum(getattr(shard, unit) for shard in shards) for unit in ("games", "positions")}
    if missing := last.first + last.games - held["games"]:
        warn("%s lacks the shards of %d games", folder, missing)
    elif any(held.get(unit, count) < count for unit, count in last.wanted.items()):
        warn("%s lacks its last shards: they are lost, or generate has not finished", folder)
    if last.sequel == "required":
        warn("%s lacks its last shards", folder)


class Writer:
    """The shards of self-play that is being made, in a folder or in memory."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self.shards = [] if folder is None else shards_in(folder)
        self.stored_settings = self.shards[0].settings if self.shards else {}

    def adopt(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Refuses settings that would make other games, and returns those for the new shards."""
        settings, engine = reconciled(settings, self.stored_settings), engine_of(settings)
        for shard in self.shards:
            if shard.sequel != "optional":
                _refuse(shard, "holds games that were converted, chosen or merged")
            if shard.format != FORMAT:
                _refuse(shard, "was made with another version of gomokit")
            check_settings(shard, settings, "this call has", f"; {_ADVICE}")
            if shard.engine != engine:
                _refuse(shard, f"was made with another version of the engine ({shard.engine})")
            shard.read()
        return settings

    def add(self, data: bytes) -> Shard:
        shard = Shard.open(data)
        if self._folder is not None:
            shard = replace(shard, source=_store(self._folder, shard.name, data))
        self.shards.append(shard)
        return shard


def _refuse(shard: Shard, cause: str) -> NoReturn:
    raise DatasetError(f"{shard.source!s} {cause}, so it cannot be extended; {_ADVICE}")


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
def writing(path: str | os.PathLike[str] | None) -> Iterator[Writer]:
    if path is None:
        yield Writer(None)
        return
    with locked(folder := full_path(path), DatasetError):
        yield Writer(folder)


def write_whole(
    folder: Path,
    settings: dict[str, Any],
    shards: Callable[[dict[int, Shard]], Iterable[bytes]],
) -> None:
    """Fills a new folder. Some of the shards would pass for all, so it opens only when whole.

    A player's labels take long to make, so their shards outlast a failure. `shards` gets them at
    the next call, by their first games.
    """
    unfinished = folder / _UNFINISHED
    with locked(folder, DatasetError, leave_file=False):
        if unfinished.exists():
            _move_shards(folder, unfinished)
        others = (path for path in folder.iterdir() if path.name not in (LOCK, _UNFINISHED))
        if held := next(others, None):
            raise DatasetError(f"{folder} is not empty: it holds {held.name}; choose a new folder")
        unfinished.mkdir(exist_ok=True)
        earlier, names = _labelled_shards(unfinished, settings), []
        try:
            for data in shards(earlier):
                names.append(Shard.open(data).name)
                with atomically(unfinished / names[-1]) as file:
                    file.write(data)
            for name in names:
                (unfinished / name).replace(folder / name)
        except BaseException:
            _move_shards(folder, unfinished)
            if not (_is_labelling(settings) and any(unfinished.iterdir())):
                shutil.rmtree(unfinished)
            raise
        shutil.rmtree(unfinished)


def _is_labelling(settings: dict[str, Any]) -> bool:
    return settings.get("source") == "records" and "player" in settings


def _labelled_shards(unfinished: Path, settings: dict[str, Any]) -> dict[int, Shard]:
    found = {}
    for path in filter(is_shard, unfinished.iterdir()):
        with suppress(DatasetError):
            if _is_labelling((shard := Shard.open(path)).settings):
                found[shard.first] = shard
    for shard in found.values():
        advice = f"; make that call again to finish {unfinished.parent}, or use a new folder"
        check_settings(shard, reconciled(settings, shard.settings), "this call has", advice)
    return found


def _move_shards(source: Path, target: Path) -> None:
    for path in source.glob("games-*.parquet"):
        path.replace(target / path.name)
