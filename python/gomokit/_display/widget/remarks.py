"""What the widgets say about moves."""

from gomokit._display.widget.marks import LETTERS
from gomokit._search.results import Analysis
from gomokit._search.review import MoveReview
from gomokit._search.wording import format_value
from gomokit._support.markup import table

# Two searches of one position differ by about this much, so a smaller loss says nothing.
_NOISE = 0.1
_LINE_MOVES = 6


def had_better(move: MoveReview) -> bool:
    return move.blunder or (move.move != move.best and move.before - move.after >= _NOISE)


def verdict(move: MoveReview) -> str:
    side, before, after = move.color.title(), format_value(move.before), format_value(move.after)
    if not had_better(move):
        return f"After {move.move}, {side}'s value is {after}."
    if not move.blunder:
        judgement = "is not the best"
    elif move.after == -1:
        judgement = "loses the game"
    else:
        judgement = "gives up a proven win" if move.before == 1 else "is a mistake"
    line = f"\nIts line: {_short(move.line)}" if len(move.line) > 1 else ""
    return (
        f"{move.move} {judgement}: {side}'s value goes from {before} to {after}. "
        f"Better was {move.best} (green frame).{line}"
    )


def candidates(found: Analysis) -> str:
    """The moves have letters if the board shows those, and not a proven line."""
    side = str(found.to_move).title()
    rows = [
        [
            one.move if found.proven else f"{letter} {one.move}",
            format_value(one.value),
            _short(one.line[1:]),
        ]
        for letter, one in zip(LETTERS, found.candidates, strict=False)
    ]
    return table(rows, ["move", f"for {side}", "then"], f"{side} to move. {found._verdict()}")


def hint(found: Analysis) -> str:
    return f"Hint: {found.best} (green frame). {found._verdict()}."


def _short(line: list[str]) -> str:
    return " ".join(line[:_LINE_MOVES]) + ("\N{HORIZONTAL ELLIPSIS}" * (len(line) > _LINE_MOVES))
