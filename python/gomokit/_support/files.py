"""Users' paths, locks on folders, and files that appear whole or not at all."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

LOCK = ".lock"


def full_path(path: str | os.PathLike[str]) -> Path:
    """In a notebook no shell has expanded a "~"."""
    return Path(os.path.expanduser(path)).absolute()


def is_shard(path: Path) -> bool:
    """macOS leaves a hidden file beside each that it copies."""
    return path.suffix == ".parquet" and path.name[0] != "."


def holds_shards(path: str | os.PathLike[str]) -> bool:
    return any(map(is_shard, full_path(path).glob("*.parquet")))


def check_no_dataset(folder: Path) -> None:
    """Any other Parquet file would keep a dataset from opening."""
    if any(folder.glob("games-*.parquet")):
        raise ValueError(f"{folder} holds a dataset, and no other Parquet file may join it")


def check_apart(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """Refuses to replace the file `source`, or a file in that folder."""
    source_path, target_path = full_path(source).resolve(), full_path(target).resolve()
    if not (target_path.is_file() and source_path.exists()):
        return
    if any(source_path.samefile(path) for path in (target_path, *target_path.parents)):
        raise ValueError(
            f"{os.fspath(target)} is being read, and would be lost; write another file"
        )


@contextmanager
def locked(folder: Path, error: type[Exception], leave_file: bool = True) -> Iterator[None]:
    """Makes the folder, and raises `error` if another writer has it."""
    import filelock

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / LOCK
    is_removed = not leave_file and not path.exists()
    try:
        held = filelock.FileLock(path, thread_local=False).acquire(blocking=False)
    except filelock.Timeout:
        raise error(f"another writer is using {folder}") from None
    with held:
        try:
            for leftover in folder.glob(f".*.{'[0-9a-f]' * 32}.partial"):
                leftover.unlink()
            yield
        finally:
            if is_removed:
                with suppress(OSError):  # Windows removes no open file.
                    path.unlink()


@contextmanager
def atomically(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    target = full_path(path).resolve()
    partial = target.with_name(f".{target.name[:20]}.{uuid.uuid4().hex}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        partial.unlink(missing_ok=True)


def is_folder(target: str | os.PathLike[str]) -> bool:
    """Whether something that is to be written is a folder, and not a file."""
    has_slash = not os.path.basename(target)
    return has_slash or not Path(target).suffix or full_path(target).is_dir()
