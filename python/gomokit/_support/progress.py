"""A progress bar for terminals and notebooks."""

from __future__ import annotations

import sys
from typing import Any

from tqdm import tqdm

# tqdm's monitor thread would make every later fork of this process unsafe.
_Bar: Any = type("Bar", (tqdm,), {"monitor_interval": 0})
_NOTEBOOK_COLUMNS = 80


def progress_bar(total: int | None, unit: str, shown: bool, initial: int = 0) -> Any:
    """A line of text that is redrawn in place, so it needs no widgets.

    It goes to standard error, except in Jupyter, which shows that stream as an error.
    """
    ipython = sys.modules.get("IPython")
    in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
    return _Bar(
        total=total,
        initial=initial,
        unit=unit,
        disable=not shown,
        file=sys.stdout if in_notebook else sys.stderr,
        ncols=_NOTEBOOK_COLUMNS if in_notebook else None,
        dynamic_ncols=not in_notebook,
        # Games end in bursts. Left to adapt, the bar would wait for a burst's worth of games
        # before each redraw, and its estimate of the time left would swing.
        miniters=1,
        smoothing=0,
    )
