"""Who is winning, what is the best move, and whether that is proven."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias, overload

from gomokit import _core
from gomokit._core import Board
from gomokit._search.results import Analysis, Candidate, Solution
from gomokit._support import inputs

SOLVE_NODES = 2_000_000
ANALYSE_NODES = 100_000

Points: TypeAlias = str | Iterable[Any]


@overload
def solve(
    board: Board,
    method: str = ...,
    shortest: bool = ...,
    nodes: int | None = ...,
    *,
    seconds: float | None = ...,
    threads: int | None = ...,
) -> Solution: ...
@overload
def solve(
    board: Iterable[Board],
    method: str = ...,
    shortest: bool = ...,
    nodes: int | None = ...,
    *,
    seconds: float | None = ...,
    threads: int | None = ...,
) -> list[Solution]: ...
def solve(
    board: Board | Iterable[Board],
    method: str = "threats",
    shortest: bool = False,
    nodes: int | None = None,
    *,
    seconds: float | None = None,
    threads: int | None = None,
) -> Solution | list[Solution]:
    """Looks for a forced win of the side to move, on one board or on each of many.

    `method` is "threats" (fours, threes and any move that threatens a win by fours), "vct" (threes
    and fours) or "vcf" (continuous fours). In Connect6 the last two mean continuous double threats,
    and the first adds single ones. The budget is for each board, by default 2,000,000 nodes.

    >>> solve(Board("h8 a1 i8 a3 j8 a5")).line
    ['g8', 'f8', 'k8']
    """
    boards = [board] if isinstance(board, Board) else inputs.boards(board)
    inputs.check_choice("shortest", shortest, [False, True])
    if nodes is None and seconds is None:
        nodes = SOLVE_NODES
    results = _core.solve_all(boards, method, bool(shortest), nodes, seconds, threads)
    solutions = [
        Solution(
            found.status,
            found.line,
            found.shortest,
            found.nodes,
            turns=found.turns,
            to_move=one.to_move,
            method=method,
            board=one.copy(),
        )
        for one, found in zip(boards, results, strict=True)
    ]
    return solutions[0] if isinstance(board, Board) else solutions


@overload
def analyse(
    board: Board,
    nodes: int | None = ...,
    seconds: float | None = ...,
    top: int = ...,
    *,
    threads: int | None = ...,
    moves: Points | None = ...,
    exclude: Points | None = ...,
    on_depth: Callable[[Analysis], object] | None = ...,
) -> Analysis: ...
@overload
def analyse(
    board: Iterable[Board],
    nodes: int | None = ...,
    seconds: float | None = ...,
    top: int = ...,
    *,
    threads: int | None = ...,
    moves: Points | None = ...,
    exclude: Points | None = ...,
    on_depth: Callable[[Analysis], object] | None = ...,
) -> list[Analysis]: ...
def analyse(
    board: Board | Iterable[Board],
    nodes: int | None = None,
    seconds: float | None = None,
    top: int = 1,
    *,
    threads: int | None = None,
    moves: Points | None = None,
    exclude: Points | None = None,
    on_depth: Callable[[Analysis], object] | None = None,
) -> Analysis | list[Analysis]:
    """Searches one board, or each of many, for its value and its `top` best moves.

    The budget is for each board, by default 100,000 nodes; with both limits, the first reached
    ends the search. With `nodes` alone the result is always the same.

    Only `moves` are considered, if given, and never those in `exclude`. `on_depth` is called with
    the analysis so far whenever a depth is finished. An exception that ends the search, such as
    `KeyboardInterrupt`, holds what was found as its `analysis`.

    >>> found = analyse(Board("h8 a1 i8 a3 j9 a5 j10 b9"))
    >>> found.value, found.proven
    (1.0, True)
    """
    if nodes is None and seconds is None:
        nodes = ANALYSE_NODES
    return examine(board, nodes, seconds, top, threads, moves, exclude, on_depth)


def examine(
    board: Board | Iterable[Board],
    nodes: int | None,
    seconds: float | None,
    top: int,
    threads: int | None,
    moves: Points | None,
    exclude: Points | None,
    on_depth: Callable[[Analysis], object] | None,
    workers: int = 1,
    memory: _core.Memory | None = None,
    network: _core.Weights | None = None,
) -> Analysis | list[Analysis]:
    """`analyse`, with an engine's threads for each board, its memory and its weights."""
    # A copy, as on_depth may play on the board.
    boards = [board.copy()] if isinstance(board, Board) else inputs.boards(board)
    if on_depth is not None and not callable(on_depth):
        raise TypeError(f"on_depth must be a function, not {type(on_depth).__name__}")
    if on_depth is not None and not isinstance(board, Board):
        raise ValueError("on_depth follows the search of one board, not of several")
    results, error = _core.analyse_all(
        boards,
        nodes=nodes,
        seconds=seconds,
        top=top,
        threads=threads,
        # An iterator would serve the first board alone.
        moves=list(moves) if isinstance(moves, Iterator) else moves,
        exclude=list(exclude) if isinstance(exclude, Iterator) else exclude,
        on_depth=None if on_depth is None else lambda got: on_depth(_analysis(boards[0], got)),
        workers=workers,
        memory=memory,
        network=network,
    )
    analyses: list[Any] = [
        found and _analysis(one, found) for one, found in zip(boards, results, strict=True)
    ]
    result: Analysis | list[Analysis] = analyses[0] if isinstance(board, Board) else analyses
    if error is not None:
        vars(error)["analysis"] = result
        raise error
    return result


def _analysis(board: Board, found: _core.Analysed) -> Analysis:
    candidates = [
        Candidate(one.line[0], one.value, one.line, one.proven) for one in found.candidates
    ]
    best, line = (candidates[0].move, list(candidates[0].line)) if candidates else (None, [])
    about: dict[str, Any] = {"win_in": found.win_in, "to_move": board.to_move, "size": board.size}
    return Analysis(
        found.value, best, line, found.proven, candidates, found.depth, found.nodes, **about
    )
