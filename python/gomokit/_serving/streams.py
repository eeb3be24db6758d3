"""Standard input and output, kept for the protocol alone."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from typing import TextIO


@contextmanager
def protocol_streams() -> Iterator[tuple[Iterable[str], Callable[[str], None]]]:
    """The manager's lines, and a function that sends it one. Other output goes to standard error,
    also that of native libraries and child processes, and that which is still in a buffer."""
    with ExitStack() as stack:
        lines: Iterable[str] = sys.stdin
        try:
            lines = stack.enter_context(_input_taken_over(sys.stdin))
        except io.UnsupportedOperation:  # A stream in memory has no descriptor to share.
            if isinstance(lines, io.TextIOWrapper):
                lines = _decoded(lines.buffer)
        answers: TextIO = sys.stdout
        with suppress(io.UnsupportedOperation):
            answers = stack.enter_context(_output_taken_over(sys.stdout))
        stack.enter_context(redirect_stdout(sys.stderr))
        yield lines, lambda line: print(line, file=answers, flush=True)


def _decoded(lines: Iterable[bytes]) -> Iterator[str]:
    for line in lines:
        yield from line.decode("utf-8-sig", errors="replace").split("\r")


@contextmanager
def _input_taken_over(stream: TextIO) -> Iterator[Iterator[str]]:
    """A thread waits for these lines while the agent works. If it waited on standard input itself,
    Python could not exit cleanly, and Windows could not load a library or start a process."""

    def read(private: int) -> Iterator[str]:
        with open(private, encoding="utf-8-sig", errors="replace") as lines:
            yield from lines

    descriptor = stream.fileno()
    with open(os.dup(descriptor), "rb", 0) as original, open(os.devnull, "rb", 0) as nothing:
        os.dup2(nothing.fileno(), descriptor)
        try:
            yield read(os.dup(original.fileno()))
        finally:
            os.dup2(original.fileno(), descriptor)


@contextmanager
def _output_taken_over(stream: TextIO) -> Iterator[TextIO]:
    descriptor, errors = stream.fileno(), sys.stderr.fileno()
    with open(os.dup(descriptor), "w", encoding="utf-8", errors="backslashreplace") as private:
        os.dup2(errors, descriptor)
        try:
            yield private
        finally:
            stream.flush()
            os.dup2(private.fileno(), descriptor)
