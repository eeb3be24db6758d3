"""Refusing an assignment that could not take effect."""

from __future__ import annotations

from typing import TYPE_CHECKING


class CheckedAttributes:
    def _refusal(self, name: str) -> str | None:
        """Why this public attribute cannot be assigned, if it cannot."""
        raise NotImplementedError

    # Hidden from type checkers, which would otherwise allow any attribute.
    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None:
            # A subclass may keep what it likes, under any name.
            is_ours = name[0] != "_" and type(self).__module__.partition(".")[0] == "gomokit"
            if is_ours and (refusal := self._refusal(name)):
                raise AttributeError(refusal)
            super().__setattr__(name, value)


def fixed(owner: object, name: str) -> str:
    return f"{name} cannot be changed; make a new {type(owner).__name__} with it"
