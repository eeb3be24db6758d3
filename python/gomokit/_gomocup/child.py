"""A child process that is spoken to in lines, and that never outlives its owner."""

from __future__ import annotations

import os
import queue
import re
import subprocess
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO

from gomokit._gomocup.family import Family

_LONGEST_LINE = 4096
_SECONDS_TO_EXIT = 1.0


class Child:
    def __init__(self, command: Sequence[str], cwd: str | os.PathLike[str] | None) -> None:
        self._family = Family(
            command,
            cwd=cwd,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._process = process = self._family.process
        # Both pipes have a thread, since either can block. A flood waits in the child's pipe.
        self._heard: queue.Queue[str | None] = queue.Queue(256)
        self._said: queue.Queue[bytes | None] = queue.Queue()
        stopped = threading.Event()
        threading.Thread(target=_write, args=(process.stdin, self._said), daemon=True).start()
        reading = process.stdout, self._heard, stopped
        threading.Thread(target=_read, args=reading, daemon=True).start()
        self._owner, self.last_line = os.getpid(), ""
        self.stop = weakref.finalize(self, _stop, self._family, self._said, stopped, self._owner)

    @property
    def is_inherited(self) -> bool:
        """A fork has the pipes but not their threads, and the child is still its parent's."""
        return os.getpid() != self._owner

    def say(self, *lines: str) -> None:
        self._said.put("".join(f"{line}\r\n" for line in lines).encode())

    def hear_until(self, accepts: Callable[[str], bool], seconds: float) -> str:
        """The first line that `accepts`. Raises `TimeoutError`, or `EOFError` if it has gone."""
        deadline, self.last_line = time.monotonic() + seconds, ""
        while not accepts(line := self._hear(deadline)):
            self.last_line = line
        return line

    def _hear(self, deadline: float) -> str:
        while (left := deadline - time.monotonic()) > 0:
            with suppress(queue.Empty):
                line = self._heard.get(timeout=min(left, 0.1))
                if line is not None:
                    return line
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(0.2)
                raise EOFError(f"exit status {self._process.returncode}")
        raise TimeoutError

    def kill(self) -> None:
        """Safe from any thread: one that waits for a line gets `EOFError`."""
        self._family.kill()


def _write(pipe: IO[bytes], said: queue.Queue[bytes | None]) -> None:
    with suppress(OSError), pipe:
        while (data := said.get()) is not None:
            while data:
                data = data[pipe.write(data) :]


def _read(pipe: IO[bytes], heard: queue.Queue[str | None], stopped: threading.Event) -> None:
    def put(line: str | None) -> None:
        while not stopped.is_set():
            with suppress(queue.Full):
                return heard.put(line, timeout=0.1)

    rest = b""
    with suppress(OSError), pipe:
        while data := pipe.read(65536):
            *lines, rest = re.split(b"[\r\n]", rest[:_LONGEST_LINE] + data)
            for line in filter(bytes.strip, lines):
                put(line[:_LONGEST_LINE].decode("utf-8-sig", errors="replace").strip())
    put(None)


def _stop(
    family: Family,
    said: queue.Queue[bytes | None],
    stopped: threading.Event,
    owner: int,
) -> None:
    if os.getpid() != owner:  # A forked copy must leave its parent's child alone.
        return
    stopped.set()
    said.put(b"END\r\n")
    said.put(None)
    try:
        with suppress(subprocess.TimeoutExpired):
            family.process.wait(_SECONDS_TO_EXIT)
    finally:
        family.kill()
        family.process.wait()
