"""Searches that run while the widget goes on answering."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Generic, TypeVar

T = TypeVar("T")

# The longest that a click waits behind a request for news of a search.
_WAIT_SECONDS = 0.05


class Searches(Generic[T]):
    """Runs one search at a time. Its thread touches nothing else: `advance` stores the result.

    `found` holds the results by key, and `None` for a search that failed, which is not repeated.
    """

    def __init__(self) -> None:
        self.found: dict[Hashable, T | None] = {}
        self._running: tuple[Hashable, Future[T]] | None = None

    def advance(self, key: Hashable, search: Callable[[], T]) -> None:
        """Starts `search` unless its result is known or another runs, and waits a moment."""
        if key in self.found:
            return
        if self._running is None:
            executor = ThreadPoolExecutor(1)
            self._running = key, executor.submit(search)
            executor.shutdown(wait=False)
        key, future = self._running
        if wait([future], _WAIT_SECONDS).done:
            self._running = self.found[key] = None
            self.found[key] = future.result()
