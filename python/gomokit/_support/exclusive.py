"""Keeping two threads from calling a user's network or agent at once."""

from __future__ import annotations

import os
import threading

# By the id of their owners. A lock outlives its owner, and serves the next object at that address.
_LOCKS: dict[int, threading.RLock] = {}

if hasattr(os, "register_at_fork"):  # The threads that hold them do not exist in a child.
    os.register_at_fork(after_in_child=_LOCKS.clear)


def exclusively(callee: object) -> threading.RLock:
    """The lock of a callable, or of the object whose method it is."""
    owner = id(getattr(callee, "__self__", callee))
    return _LOCKS.get(owner) or _LOCKS.setdefault(owner, threading.RLock())
