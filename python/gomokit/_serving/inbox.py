"""The manager's lines, read ahead so that `YXSTOP` and `END` are seen during a search."""

from __future__ import annotations

import queue
import threading
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing_extensions import Self

_STOPS = "YXSTOP", "END"
# The core looks for this on the thread that started a search.
_HOOK = "gomokit_should_finish"


class Inbox:
    """Inside `with`, this thread's searches end early while a stop waits among the lines."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._waiting: queue.SimpleQueue[str | Exception | None] = queue.SimpleQueue()
        self._stops_read = self._stops_obeyed = 0
        self._reader = threading.Thread(target=self._read, args=(lines,), daemon=True)

    def __enter__(self) -> Self:
        setattr(threading.current_thread(), _HOOK, lambda: self._stops_read > self._stops_obeyed)
        self._reader.start()
        return self

    def __exit__(self, *_: object) -> None:
        delattr(threading.current_thread(), _HOOK)

    def __iter__(self) -> Iterator[str]:
        while True:
            try:  # On Windows, Ctrl-C cannot end a wait that has no limit.
                line = self._waiting.get(timeout=0.5)
            except queue.Empty:
                continue
            if line is None:
                return
            if isinstance(line, Exception):
                raise line
            self._stops_obeyed += _command(line) in _STOPS
            yield line

    def _read(self, lines: Iterable[str]) -> None:
        try:
            for line in lines:
                self._stops_read += _command(line) in _STOPS
                self._waiting.put(line)
                if _command(line) == "END":
                    break
        except Exception as error:
            self._waiting.put(error)
        self._waiting.put(None)


def _command(line: str) -> str:
    return "".join(line.split(None, 1)[:1]).upper()
