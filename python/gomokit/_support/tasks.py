"""Running a long job's tasks on a user's executor, which may lose some of them or break."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from itertools import islice
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_MOST_TASKS, _ATTEMPTS = 1024, 4


def check_executor(executor: Executor | None) -> None:
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {executor!r}")


def results_in_order(
    executor: Executor, work: Callable[[Any], _Result], tasks: Iterable[Any]
) -> Generator[_Result, None, None]:
    """A task that fails is run again; if the executor breaks, here. Closing cancels the rest."""
    is_broken = False

    def submit(task: Any, attempt: int) -> Future[_Result]:
        try:
            return executor.submit(_run, work, task, attempt)
        except BrokenExecutor as error:
            (failed := Future[_Result]()).set_exception(error)
            return failed

    def result(task: Any, future: Future[_Result]) -> _Result:
        nonlocal is_broken
        attempt = 0
        while True:
            try:
                return future.result()
            except BrokenExecutor as error:
                if not is_broken:
                    logging.getLogger("gomokit").warning("going on in this process: %s", error)
                is_broken = True
                return work(task)
            except (Exception, CancelledError):
                if (attempt := attempt + 1) == _ATTEMPTS:
                    raise
                future = submit(task, attempt)

    pending: deque[tuple[Any, Future[_Result]]] = deque()
    tasks = iter(tasks)
    try:
        while True:
            pending.extend(
                (one, submit(one, 0)) for one in islice(tasks, _MOST_TASKS - len(pending))
            )
            if not pending:
                return
            yield result(*pending[0])
            pending.popleft()
    finally:
        for _, future in pending:
            future.cancel()


def _run(work: Callable[[Any], _Result], task: Any, attempt: int) -> _Result:
    """`attempt` only tells a retry from the lost task, for executors that remember results."""
    return work(task)
