"""The error of every reader and writer, and a file's words made safe for a terminal."""

from __future__ import annotations

import logging
import unicodedata

from gomokit._support.stored import stored

BINARY = "binary data, not a game record; for UTF-16 without a BOM pass encoding="


@stored()
class RecordError(ValueError):
    """A record that cannot be read or written. `path` and `line` say where, if they are known."""

    def __init__(self, reason: str, path: str | None = None, line: int | None = None) -> None:
        self.reason = for_terminal(str(reason))
        self.path = path and for_terminal(str(path))
        super().__init__(self.reason)
        self.line = line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.path, f"line {self.line}" if self.line else None]))
        return f"{place}: {self.reason}" if place else self.reason


class NotGamesError(RecordError):
    """A file that tournaments keep beside their games. In a folder or a zip it is passed over."""


def warn(message: object) -> None:
    logging.getLogger("gomokit").warning("%s", for_terminal(str(message)))


def for_terminal(text: str) -> str:
    """`text` with escapes such as \\x1b in the place of what a terminal would act on."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or unicodedata.category(char) == "Zs" else repr(char)[1:-1]
        for char in text
    )


def excerpt(text: str) -> str:
    """A file's own words, made short and printable for a message."""
    return repr(text if len(text) <= 30 else text[:30] + "...")
