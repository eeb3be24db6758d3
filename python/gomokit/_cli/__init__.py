"""The `gomokit` command."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from gomokit import __version__
from gomokit._cli import arena, convert, generate, play, score, summary


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {' '.join(message.splitlines())}\n")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _Parser(prog="gomokit", description="Gomoku, Renju and Connect6.")
    parser.add_argument("--version", action="version", version=f"gomokit {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", required=True)
    for module in (generate, summary, score, arena, convert, play):
        name = module.__name__.rpartition(".")[2]
        # An abbreviation that works today would break when a flag is added.
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.declare(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        parser.exit(130, "gomokit: interrupted\n")
    except BrokenPipeError:  # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (ValueError, OSError) as error:
        parser.error(str(error))
