"""`GameTree`: a position in a tree of moves, with all that follows it."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from gomokit._core import Board, IllegalMoveError
from gomokit._support.stored import stored
from gomokit.records import _tree_views as views
from gomokit.records._game import Game
from gomokit.records._limits import check_count
from gomokit.records._line import Lines, count_results, nodes_of, states_result
from gomokit.records._merged import Turn, all_turns, merged, turns_keeping
from gomokit.records._node import Header, Node, Tally, flattened, unflattened
from gomokit.records._notation import PASS, empty_board, grid, split_moves
from gomokit.records._sgf_names import IN_A_GAME
from gomokit.records._start import sets_up
from gomokit.records._turns import mover_after

if TYPE_CHECKING:
    from gomokit._core import _Point

# The key of a variation that sets up stones, where others have their move.
SETUP = "setup"


@stored()
class GameTree:
    """A tree of moves: a book, a database, a review or a proof. Each node is a `GameTree` too.

    `GameTree(rule, size)` is an empty one.

    >>> tree = GameTree("renju")
    >>> tree.add("h8").add("i9").comment = "Indirect"
    >>> _ = tree["h8"].add("h9")
    >>> [(game.moves, game.comments) for game in tree.games()]
    [(['h8', 'i9'], {2: 'Indirect'}), (['h8', 'h9'], {})]
    """

    __slots__ = ("_header", "_known", "_move", "_nodes", "_parent", "_turns")

    _header: Header
    # A file may give the same move in several variations; here they are one.
    _nodes: list[Node]
    # Each takes the stored moves so far to the ones that were asked for.
    _turns: tuple[Turn, ...]
    _parent: GameTree | None
    _move: str | None
    _known: dict[str, GameTree]

    def __init__(self, rule: str | None = "freestyle", size: int | None = None) -> None:
        board = empty_board(rule, size)
        self._root(Header(rule and board.rule, board.size), Node())

    @classmethod
    def from_games(cls, games: Iterable[Game | Board]) -> GameTree:
        """The games merged by their moves, with mirrored and turned lines as one.

        >>> games = [Game("renju", 15, "h8 i9 1-0"), Game("renju", 15, "h8 g7 0-1")]
        >>> GameTree.from_games(games)["h8 g9"].results
        {'black': 1, 'draw': 0, 'white': 1}
        """
        return cls._of(*merged([games] if isinstance(games, Game | Board) else games))

    @classmethod
    def _of(cls, header: Header, root: Node) -> GameTree:
        return object.__new__(cls)._root(header, root)

    def _root(self, header: Header, root: Node) -> GameTree:
        self._header, self._nodes, self._known = header, [root], {}
        self._parent = self._move = None
        self._turns = all_turns(header.size)[:1]
        if header.is_merged:
            self._turns = turns_keeping(self._game()._first_stones())
        return self

    @property
    def rule(self) -> str | None:
        return self._header.rule

    @property
    def size(self) -> int:
        return self._header.size

    @property
    def move(self) -> str | None:
        """The move that leads here; `None` at the root."""
        return self._move

    @property
    def parent(self) -> GameTree | None:
        return self._parent

    @property
    def children(self) -> dict[str, GameTree]:
        """The nodes by their moves: the main line first, or in merged games the most played."""
        moves = {self._turns[0].get(key, key): (key, nodes) for key, nodes in self._next().items()}
        return views.Children({move: self._child(move, *moves[move]) for move in moves}, self)

    @property
    def comment(self) -> str:
        return "\n".join(node.comment for node in self._span() if node.comment)

    @comment.setter
    def comment(self, text: str) -> None:
        if not isinstance(text, str):
            raise TypeError(f"a comment is a str, not {type(text).__name__}")
        for node in self._span():
            node.comment = text if node is self._nodes[0] else ""

    @property
    def labels(self) -> dict[str, str]:
        """The texts on points of this position."""
        turn, nodes = self._turns[0], self._span()
        labels = {turn[at]: text for node in nodes for at, text in (node.labels or {}).items()}
        return views.Labels(labels, self)

    @labels.setter
    def labels(self, labels: Mapping[Any, str]) -> None:
        stored = {}
        for point, text in labels.items():
            if not isinstance(text, str):
                raise TypeError(f"a label is a str, not {type(text).__name__}")
            stored[self._stored(grid(self.size).name(point))] = text
        for node in self._span():
            node.labels = stored if node is self._nodes[0] else None

    @property
    def results(self) -> dict[str, int]:
        """How the games through this node ended."""
        black, draw, white, _ = self._tally()
        return {"black": black, "draw": draw, "white": white}

    def board(self) -> Board:
        """A new board of this position. Like `Game.board`, it stops before an illegal move."""
        return self._game().board()

    def __getitem__(self, moves: str | Iterable[_Point]) -> GameTree:
        """The node after these moves from here."""
        node = self
        if isinstance(moves, str):
            moves = [moves] if moves.startswith(SETUP) else split_moves(moves)
        for point in moves:
            move = point if str(point).startswith(SETUP) else self._name(point)
            if (child := node._find(str(move))) is None:
                after = " ".join(node._moves()) or "the start"
                raise KeyError(f"the tree has no {move} after {after}")
            node = child
        return node

    def __contains__(self, moves: str | Iterable[_Point]) -> bool:
        try:
            self[moves]
        except KeyError:
            return False
        return True

    # Without this, Python would try tree[0], tree[1] and so on.
    __iter__ = None

    def add(self, point: _Point) -> GameTree:
        """The child after this move. If it is new, it must be legal, and it becomes the last."""
        move = self._name(point)
        if (child := self._find(move)) is not None:
            return child
        game = self._game()
        check_count(len(game.moves) + 1)
        start = game._first_stones()
        if game.rule is None:
            is_set_up = move != PASS and start.to_array().flat[start.action(move)]
            if is_set_up or (move != PASS and move in game.moves):
                raise IllegalMoveError(f"{move} is already occupied")
        elif illegal := replace(game, moves=[*game.moves, move]).illegal:
            raise IllegalMoveError(illegal)
        color, key = mover_after(start, len(game.moves)), self._stored(move)
        return self._child(move, key, [Node(self._tip(-1), color, key).attach()])

    def games(self) -> Iterator[Game]:
        """A game from the root to the end of each line through this node."""
        lines = Lines(self._header)
        for node in self._nodes:
            for leaf in node.leaves():
                yield self._turned(lines.game(leaf, self._header.source))

    def __repr__(self) -> str:
        return views.text(self)

    def _repr_html_(self) -> str:
        return views.html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._parent is not None:
            return operator.getitem, (self._top(), self._moves())
        # Pickle would follow a deep tree by recursion.
        return GameTree, (), {"header": asdict(self._header), "nodes": flattened(self._nodes[0])}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._root(Header(**state["header"]), unflattened(state["nodes"]))

    def _top(self) -> GameTree:
        node = self
        while node._parent is not None:
            node = node._parent
        return node

    def _name(self, point: _Point) -> str:
        return PASS if str(point).lower() == PASS else grid(self.size).name(point)

    def _under(self, rule: str) -> GameTree:
        """This node of the same tree, read under `rule`."""
        root = self._nodes[0].path()[0]
        return GameTree._of(replace(self._header, rule=rule), root)[self._moves()]

    def _stored(self, move: str) -> str:
        turn = self._turns[0]
        return move if turn[move] == move else next(at for at in turn if turn[at] == move)

    def _moves(self) -> list[str]:
        node, moves = self, []
        while node._parent is not None:
            moves.append(str(node._move))
            node = node._parent
        return moves[::-1]

    def _tally(self) -> Tally:
        return Tally(*map(sum, zip(*(node.tally for node in self._nodes), strict=True)))

    def _game(self) -> Game:
        """The game so far."""
        return self._turned(Lines(self._header).game(self._tip(), self._header.source))

    def _turned(self, game: Game) -> Game:
        if self._header.is_merged:
            game.moves[:] = map(self._turns[0].__getitem__, game.moves)
        return game

    def _is_same_position(self, node: Node) -> bool:
        """Whether `node` only says more about its parent's position."""
        if node.move or not node.parent:
            return False
        return not sets_up(node) or (self._parent is None and len(node.parent.children) == 1)

    def _walk(self) -> Iterator[tuple[Node, bool]]:
        """The nodes of this position and of the next, in order, and whether each is of this."""
        waiting = [(node, True) for node in reversed(self._nodes)]
        while waiting:
            node, is_here = waiting.pop()
            yield node, is_here
            if is_here:
                waiting += [(one, self._is_same_position(one)) for one in reversed(node.branches())]

    def _span(self) -> list[Node]:
        return [node for node, is_here in self._walk() if is_here]

    def _tip(self, variation: int = 0) -> Node:
        """The node at which one of this position's variations goes on or divides."""
        node = self._nodes[variation]
        while len(node.children) == 1 and self._is_same_position(node.children[0]):
            node = node.children[0]
        return node

    def _next(self) -> dict[str, list[Node]]:
        """The nodes of the next positions, by their stored moves."""
        found: dict[str, list[Node]] = {}
        setups = 0
        for node, is_here in self._walk():
            if not is_here:
                setups += not node.move
                found.setdefault(node.move or f"{SETUP} {setups}", []).append(node)
        return found

    def _find(self, move: str) -> GameTree | None:
        following = self._next()
        for turn in self._turns:
            for key, nodes in following.items():
                if turn.get(key, key) == move:
                    return self._child(move, key, nodes)
        return None

    def _child(self, move: str, key: str, nodes: list[Node]) -> GameTree:
        if move not in self._known:
            child = self._known[move] = object.__new__(GameTree)
            child._header, child._known = self._header, {}
            child._parent, child._move = self, move
            child._turns = tuple(turn for turn in self._turns if turn.get(key, key) == move)
        self._known[move]._nodes = nodes
        return self._known[move]

    def _keep_end(self) -> None:
        """Where a line ends here, makes what is added a variation of it, and not its sequel."""
        last = self._nodes[0]
        if last.move and len(self._nodes) == 1 and not (self._next() or self._header.is_merged):
            self._nodes.append(Node(last.parent, last.color, last.move).attach())

    def _as_root(self) -> Node:
        """A root whose lines are those through this node."""
        nodes, is_variation = self._nodes, False
        for above in reversed(nodes[0].path()[:-1]):
            alone = Node()
            for field in Node.__slots__:
                setattr(alone, field, getattr(above, field))
            # The result stated above a variation is that of another line.
            is_variation = is_variation or nodes[0].is_variation
            if is_variation and above.properties:
                alone.properties = [p for p in above.properties if not states_result(p)]
            alone.children, nodes = nodes, [alone]
        return nodes[0]

    def _beyond_games(self) -> set[str]:
        """What the tree holds and its games do not."""
        waiting, found = [self._as_root()], {"counts"} if self._header.is_merged else set()
        while waiting:
            node = waiting.pop()
            found |= {"labels"} if node.labels else set()
            found |= {
                f"property {p.name}" for p in node.properties or () if p.name not in IN_A_GAME
            }
            waiting += node.children
        return found


def tree_of(game: Game) -> GameTree:
    """A tree with one line."""
    root = nodes_of(game)[0]
    count_results(root)
    return GameTree._of(Header(game.rule, game.size, game.source), root)
