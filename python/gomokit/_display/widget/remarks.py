"""What the widgets say about moves."""

from gomokit._core import Board
from gomokit._display.widget.marks import LETTERS
from gomokit._search.results import Analysis
from gomokit._search.review import MoveReview
from gomokit._search.wording import format_value
from gomokit._support.markup import table
from gomokit.records import GameTree
from gomokit.records._tree_views import label_of, moves_table

# Two searches of one position differ by about this much, so a smaller loss says nothing.
_NOISE = 0.1
_LINE_MOVES = 6


def had_better(move: MoveReview) -> bool:
    if move.before == -1:
        return False
    return move.blunder or (move.move != move.best and move.before - move.after >= _NOISE)


def verdict(move: MoveReview, is_framed: bool) -> str:
    side, before, after = move.color.title(), format_value(move.before), format_value(move.after)
    if move.foul and move.before == -1:
        return f"{move.move} is forbidden, and {side} was lost before it."
    if not had_better(move):
        return f"After {move.move}, {side}'s value is {after}."
    if move.foul:
        judgement = "is forbidden and loses the game"
    elif not move.blunder:
        judgement = "is not the best"
    elif move.after == -1:
        judgement = "loses the game"
    else:
        judgement = "gives up a proven win" if move.before == 1 else "is a mistake"
    frame = " (click the green frame to try it)" * is_framed
    line = f"\nIts line: {_short(move.line)}" if len(move.line) > 1 else ""
    return (
        f"{move.move} {judgement}: {side}'s value goes from {before} to {after}. "
        f"Better was {move.best}{frame}.{line}"
    )


def candidates(found: Analysis, has_letters: bool) -> str:
    side = str(found.to_move).title()
    rows = [
        [
            f"{letter} {one.move}" if has_letters else one.move,
            format_value(one.value),
            _short(one.line[1:]),
        ]
        for letter, one in zip(LETTERS, found.candidates, strict=False)
    ]
    return table(rows, ["move", f"for {side}", "then"], f"{side} to move. {found._verdict()}")


def book_marks(node: GameTree, moves: dict[str, GameTree]) -> dict[str, str]:
    """For each move its label, or else the share of the points that its side scored."""
    labels, side = node.labels, node.board().to_move if moves else ""
    texts = {}
    for move, child in moves.items():
        results = child.results
        score = ""
        if games := sum(results.values()):
            score = f"{(results[side] + results['draw'] / 2) / games:.0%}"
        texts[move] = label_of(labels, child) or score
    return texts


def book_table(node: GameTree, board: Board, is_book: bool) -> str:
    title = "Squares: the book's moves" if is_book else "Squares: moves that were tried"
    if any(any(child.results.values()) for child in node.children.values()) and is_book:
        title += f", with {board.to_move.title()}'s score"
    return moves_table(node, title, is_narrow=True)


def rule(board: Board) -> str:
    return f"Rule: {board.rule.replace('_', ' ').capitalize()}"


def hint(found: Analysis) -> str:
    return f"Hint: {found.best} (green frame). {found._verdict()}."


def _short(line: list[str]) -> str:
    return " ".join(line[:_LINE_MOVES]) + ("\N{HORIZONTAL ELLIPSIS}" * (len(line) > _LINE_MOVES))
