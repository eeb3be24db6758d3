"""The error of every reader and writer."""

from __future__ import annotations


class RecordError(ValueError):
    """A record that cannot be read or written. `path` and `line` say where, if they are known."""

    def __init__(self, reason: str, path: str | None = None, line: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.path, f"line {self.line}" if self.line else None]))
        return f"{place}: {self.reason}" if place else self.reason


def excerpt(text: str) -> str:
    """A file's own words, made short and printable for a message."""
    return repr(text if len(text) <= 30 else text[:30] + "...")
