"""A user's file of weights for the engine."""

from __future__ import annotations

import os

from gomokit import _core

MOST_BYTES = 8 << 20


class Weights:
    """The networks of a file, with its contents for pickles."""

    def __init__(self, path: str | os.PathLike[str], contents: bytes) -> None:
        import hashlib

        self.path, self.contents = path, contents
        self.digest = hashlib.sha256(contents).hexdigest()[:16]
        try:
            self.network = _core.Weights(contents)
        except ValueError as error:
            raise ValueError(f"{os.fspath(path)}: {error}") from None

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Weights:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"weights must be the path of a file, not {type(path).__name__}")
        with open(os.path.expanduser(path), "rb") as file:
            contents = file.read(MOST_BYTES + 1)
        if len(contents) > MOST_BYTES:
            raise ValueError(f"{os.fspath(path)}: weights take at most {MOST_BYTES >> 20} MB")
        return cls(path, contents)
