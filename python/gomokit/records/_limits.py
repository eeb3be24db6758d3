"""What a reader accepts at most. Each is far above real files; docs/records.md lists them."""

from gomokit.records._error import RecordError

MIB = 2**20

FILE_BYTES = 256 * MIB
# A psq file, a line of moves, an SGF value or an XML element.
RECORD_BYTES = MIB
# A full 26x26 board, with a pass beside every stone, stays below this.
MOVES = 2000
# Some programs open a variation at every move.
NESTING = MOVES
# On one line of an SGF tree, where every move may label every point.
PROPERTIES = 200_000

# A zip may unpack to this many times its size, beyond an allowance for small files.
ZIP_RATIO, ZIP_ALLOWANCE = 100, 16 * MIB
# Likewise a tree, as separate games: RenLib's in moves a node, and SGF's in times its properties.
RENLIB_RATIO, SGF_RATIO, TREE_ALLOWANCE = 50, 150, 1_000_000


def check_count(moves: int) -> None:
    if moves > MOVES:
        raise RecordError(f"one game is longer than the limit of {MOVES:,} moves")


def check_file_size(length: int) -> None:
    if length > FILE_BYTES:
        raise RecordError(f"the file is larger than the limit of {FILE_BYTES:,} bytes")
