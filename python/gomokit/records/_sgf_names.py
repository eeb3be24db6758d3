"""The names of SGF's properties, which nodes use whatever format they were read from."""

GOMOKU, CONNECT6 = "4", "511"
COLORS = {"B": "black", "W": "white"}
SET_UP = {"AB": "black", "AW": "white", "AE": None}
META = {
    "PB": "black",
    "PW": "white",
    "EV": "event",
    "RO": "round",
    "DT": "date",
    "PC": "place",
    "GN": "name",
    "SO": "origin",
    "CP": "copyright",
    "BR": "black_rank",
    "WR": "white_rank",
    "BT": "black_team",
    "WT": "white_team",
    "AN": "annotator",
    "GC": "description",
    "TM": "time_limit",
    "OT": "overtime",
}
# These describe the file that was read, and are written anew.
HEADER = ("FF", "GM", "CA", "SZ")

# The rest are our own. The stones left in the first turn of a Connect6 position:
STONES_LEFT = "XL"
# The rest of `meta`, as `key:text`:
OTHER_META = "XM"
# The games of a merged tree, as `black:draw:white:unknown`, where they differ from the parent's:
TALLY = "XR"
# A property whose name the standard does not allow, as `name:value`:
MISNAMED = "XP"

# About the file, its editor or Go, and not about the game.
_BOOKKEEPING = ("AP", "US", "ST", "FG", "PM", "KM", "HA")
# A `Game` loses nothing of these.
IN_A_GAME = {*SET_UP, *META, *_BOOKKEEPING, "PL", "RU", "RE", STONES_LEFT, OTHER_META}
