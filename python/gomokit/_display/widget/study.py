"""Where an analysis board stands in its tree."""

from __future__ import annotations

from gomokit.records import Game, GameTree
from gomokit.records._tree import SETUP, tree_of


class Study:
    """A line of a tree, which the slider steps through, and the moves that are tried from it."""

    def __init__(self, start: Game | GameTree) -> None:
        self.is_book = isinstance(start, GameTree)
        node = start if isinstance(start, GameTree) else tree_of(start)
        self.tried: list[GameTree] = []
        self._made: set[GameTree] = set()
        self._take_line(node)
        # A book opens where it was asked for, and a game at its end.
        self.first_ply = self.line.index(node) if self.is_book else len(self.line) - 1

    def node(self, ply: int) -> GameTree:
        return self.tried[-1] if self.tried else self.line[ply]

    def continuations(self, ply: int) -> dict[str, GameTree]:
        """The moves worth marking. A game's own next move is not among them."""
        children = self.node(ply).children.items()
        return {
            move: child
            for move, child in children
            if move != "pass" and not move.startswith(SETUP)
            if self.is_book or child in self._made
        }

    def play(self, ply: int, move: str) -> int:
        """Follows `move` if the tree came with it, and else tries it. Returns the new ply."""
        node = self.node(ply)
        if move not in node:
            if not self.tried:
                node._keep_end()
            self._made.add(node.add(move))
        child = node[move]
        if self.tried or child in self._made:
            self.tried.append(child)
            return ply
        if child not in self.line:
            self._take_line(child)
        return ply + 1

    def _take_line(self, node: GameTree) -> None:
        """Takes the main line through `node`, from the last place where stones were set up."""
        line = [node]
        while (parent := line[-1].parent) and not str(line[-1].move).startswith(SETUP):
            line.append(parent)
        line.reverse()
        while child := next(iter(line[-1].children.values()), None):
            if child in self._made or str(child.move).startswith(SETUP):
                break
            line.append(child)
        self.line, self.game = line, line[-1]._game()
