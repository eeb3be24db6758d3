"""Game records: reading the field's formats, and writing SGF, psq and move strings.

>>> [game] = read_games(text="(;GM[4]SZ[15]RU[Renju]RE[W+R];B[hh];W[ig])")
>>> game.rule, game.moves, game.result, game.ending
('renju', ['h8', 'i9'], 'white', 'resignation')
"""

from gomokit.records._error import RecordError
from gomokit.records._game import Game, Setup
from gomokit.records._read import read_games, read_trees
from gomokit.records._tree import GameTree
from gomokit.records._write import write_games

__all__ = ["Game", "GameTree", "RecordError", "Setup", "read_games", "read_trees", "write_games"]
