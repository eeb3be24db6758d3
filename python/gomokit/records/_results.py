"""How records spell results."""

from __future__ import annotations

import re
from typing import Literal, TypeAlias

from gomokit._core import Board, read_moves

Result: TypeAlias = Literal["black", "white", "draw"] | None

RESIGNATION = "resignation"
OPPONENT: dict[str, Result] = {"black": "white", "white": "black"}
RESULT_SIGNS: dict[Result, int | None] = {"black": 1, "white": -1, "draw": 0, None: None}
SIGN_RESULTS = {sign: result for result, sign in RESULT_SIGNS.items()}
# The closings of typed moves that name a result.
CLOSINGS: dict[str | None, Result] = {"black": "black", "white": "white", "draw": "draw"}

_DRAW = re.compile("0|d|=|drawn?|jigo|tie|[和平][棋局手]?|[満满滿]局|引き?分け?|무승부")
_UNFINISHED = re.compile("void|unfinished|adjourned|aborted|no result")
_SIDES = {"black": "black|b|[黑黒先흑][方棋子手番]?", "white": "white|w|[白后後백][方棋子手番]?"}
_REASONS = {
    RESIGNATION: "r|res|resign(?:s|ed|ation)?|认输|認輸|投了|中[盘盤]|中押し?|불계|기권",
    "time": "t|time(?: ?out)?|超[时時]|時間切れ|시간",
    "forfeit": "f|forfeit(?:s|ed)?|弃权|棄權",
    "foul": "foul|禁手|反則",
}
_SIDE, _REASON = "|".join(_SIDES.values()), "|".join(_REASONS.values())
# Each form, and whether the side that it names has won.
_FORMS = [
    (rf"({_SIDE}) ?(?:\+ ?(.*))?", True),
    (rf"({_SIDE}) (?:wins?|won)(?: (?:by|on) (.*))?", True),
    (rf"({_SIDE}) (?:loses|lost)(?: (?:by|on) (.*))?", False),
    (rf"({_SIDE}) ?の?({_REASON})? ?[获獲]?[胜勝승][利ち]?", True),
    (rf"({_SIDE}) ?の?({_REASON})? ?[判告]?[负負败敗패]け?", False),
    (rf"({_SIDE}) ?(resigns|resigned|认输|認輸|投了)", False),
]
_LONGEST = 200


def result_of(board: Board) -> Result:
    return board.winner or ("draw" if board.is_over else None)


def result_named(text: str) -> tuple[Result, str]:
    """The result that `text` states, and its reason or ""; `None` if it is not understood."""
    text = " ".join(text[:_LONGEST].lower().replace("＋", "+").split()).rstrip(".!。")  # noqa: RUF001
    if _DRAW.fullmatch(text):
        return "draw", ""
    for form, has_won in _FORMS:
        if found := re.fullmatch(form, text):
            side = _key_of(found[1], _SIDES)
            how = found[2] or ""
            # Some programs put a colour before every result, as in "B+Draw".
            if how != "0" and _DRAW.fullmatch(how):
                return "draw", ""
            if _UNFINISHED.fullmatch(how):
                return None, ""
            # A number is Go's score, or a program's way to say "won".
            reason = "" if re.fullmatch("[0-9.]*", how) else _key_of(how, _REASONS) or how
            return CLOSINGS[side] if has_won else OPPONENT[side], reason
    moves, closing, unreadable = read_moves(text.replace(" ", ""))
    return None if moves or unreadable else CLOSINGS.get(closing), ""


def _key_of(word: str, spellings: dict[str, str]) -> str:
    return next((key for key, pattern in spellings.items() if re.fullmatch(pattern, word)), "")
