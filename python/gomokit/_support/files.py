"""Users' paths, and writing a file so that it appears whole or not at all."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def full_path(path: str | os.PathLike[str]) -> Path:
    """In a notebook no shell has expanded a "~"."""
    return Path(os.path.expanduser(path)).absolute()


def is_shard(path: Path) -> bool:
    """macOS leaves a hidden file beside each that it copies."""
    return path.suffix == ".parquet" and path.name[0] != "."


def holds_shards(path: str | os.PathLike[str]) -> bool:
    return any(map(is_shard, full_path(path).glob("*.parquet")))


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
