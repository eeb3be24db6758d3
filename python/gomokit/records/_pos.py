"""`.pos`: a count byte, then one action a byte, on 15x15."""

from __future__ import annotations

from collections.abc import Iterator

from gomokit.records._error import RecordError
from gomokit.records._game import Game
from gomokit.records._notation import point_names
from gomokit.records._source import Format, Source

_SIZE = 15


def _read(source: Source) -> Iterator[Game]:
    count, actions, names = source.head[0], source.head[1:], point_names(_SIZE)
    if len(actions) < count:
        raise RecordError(
            f"cut short, or not a pos file: it announces {count} moves and holds {len(actions)}"
        )
    if len(actions) > count:
        raise RecordError(f"not a pos file: it goes on after the {count} moves that it announces")
    if max(actions, default=0) >= len(names):
        raise RecordError(f"not a pos file: {max(actions)} is not a point of the 15x15 board")
    moves = [names[action] for action in actions]
    yield source.game(source.setting(size=_SIZE, usual_rule="renju"), moves)


FORMAT = Format("pos", ".pos", None, _read)
