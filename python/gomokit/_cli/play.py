"""Play a game in the terminal."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import gomokit as gk
from gomokit._cli import options as common
from gomokit._cli import players
from gomokit._search.wording import format_value


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("moves", nargs="*", help="moves to start from, or a file of one game")
    parser.add_argument("--opponent", default="engine", help=f"none, {players.KINDS}")
    parser.add_argument("--color", default="black", choices=["black", "white"], help="yours")
    parser.add_argument("--seed", type=int, default=0)
    common.add_game(parser)
    common.add_budget(parser)


def run(options: Namespace) -> None:
    board, name = _start(options), options.opponent
    opponent = None if name == "none" else players.one(name, options, options.seed)
    agent = gk.agents.get(opponent, options.seed) if isinstance(opponent, str) else opponent
    # The positions in which a person was asked, for `undo`.
    asked: list[gk.Board] = []
    while not board.is_over:
        if agent is not None and board.to_move != options.color:
            board.play(agent(board.copy()))
            print(f"{name} plays {board.moves[-1]}")
            continue
        print(board)
        try:
            command = input("a point such as h8, or pass, hint, undo, quit: ").strip().lower()
        except EOFError:
            command = "quit"
        if command in ("quit", "exit", "q"):
            break
        if command == "hint":
            found = gk.analyse(board, options.nodes, options.seconds)
            print(f"{found.best}, with a value of {format_value(found.value)}")
        elif command == "undo":
            print("taken back" if asked else "there is no move to take back")
            board = asked.pop() if asked else board
        else:
            before = board.copy()
            try:
                board.play(command)
                asked.append(before)
            except gk.IllegalMoveError as error:
                print(error)
    if board.is_over:
        print(board)
    print("moves:", *board.moves)


def _start(options: Namespace) -> gk.Board:
    text = " ".join(options.moves)
    if not common.is_path(text):
        return gk.Board(text, options.rule, options.size)
    boards = common.last_positions(text, options)
    if len(boards) != 1:
        raise ValueError(f"{text} holds {len(boards)} games, and play starts from one")
    return boards[0]
