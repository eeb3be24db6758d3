"""How often resigning would have been wrong, judged by the games that were played out."""

from __future__ import annotations

import logging
import sys
from numbers import Real
from typing import NamedTuple

import numpy as np

from gomokit._support import inputs
from gomokit.data._dataset import Dataset

# The games whose number is a multiple of this never resign.
PLAYED_OUT = 10
# AlphaGo Zero kept its share of wrong resignations below this.
_TOLERATED = 0.05


class Resignations(NamedTuple):
    """In how many played-out games a side would have resigned, and in how many it did not lose."""

    due: int
    wrong: int


def checked(resign: float | None) -> float | None:
    """People write the threshold with either sign, and only the loser resigns."""
    if resign is None:
        return None
    is_number = isinstance(resign, Real) and not isinstance(resign, bool)
    if not (size := inputs.amount("the size of resign", abs(resign) if is_number else resign, 1)):
        raise ValueError("resign=0 would end nearly every game at once; give a value such as -0.9")
    return -size


def count(data: Dataset) -> Resignations:
    threshold, due, wrong = np.float32(data.settings["resign"]), 0, 0
    last_counted = -1
    for batch in data.batches(4096, ["black_to_move"], shuffle=False, extras=["game"]):
        rows = np.flatnonzero((batch.game % PLAYED_OUT == 0) & (batch.value <= threshold))
        games, firsts = np.unique(batch.game[rows], return_index=True)
        outcomes = batch.outcome[rows[firsts]][games != last_counted]
        outcomes = outcomes[~np.isnan(outcomes)]
        due, wrong = due + len(outcomes), wrong + int((outcomes > -1).sum())
        last_counted = games.max(initial=last_counted)
    return Resignations(due, wrong)


def report(data: Dataset, is_shown: bool) -> None:
    due, wrong = count(data)
    text = f"resigning would have been wrong in {wrong} of {due} games that were played out"
    if wrong > _TOLERATED * due:
        logging.getLogger("gomokit").warning("%s; consider a threshold nearer -1", text)
    elif is_shown:
        print(text, file=sys.stderr)
    else:
        logging.getLogger("gomokit").info(text)
