"""Draws the curves of docs/performance.md from the measurements beside them in docs/figures."""

from collections import defaultdict
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import pyarrow.csv
from matplotlib.ticker import EngFormatter

FIGURES = Path(__file__).parents[2] / "docs/figures"
# Each figure's panels, as the column across and the columns up. A "Run" has a curve of its own.
PANELS = {
    "alphazero": [("Minutes", [f"Score against {name} (%)"]) for name in ("greedy", "engine:100")],
    "ppo": [("Minutes", ["Score against blocker (%)"]), ("Steps", ["Elo above greedy"])],
    "puzzles": [("Seconds a problem", ["solve", "analyse", "Rapfi"])],
}


def draw(name, panels):
    runs = defaultdict(list)
    for row in pyarrow.csv.read_csv(FIGURES / f"{name}.csv").to_pylist():
        runs[row.get("Run")].append(row)
    figure, grid = plt.subplots(1, len(panels), figsize=(7, 2.6), squeeze=False, layout="tight")
    for axes, (across, curves) in zip(grid[0], panels, strict=True):
        for (run, rows), curve in product(runs.items(), curves):
            axes.plot(
                *([row[one] for row in rows] for one in (across, curve)), ".-", label=run or curve
            )
        axes.set(xlabel=across, ylabel=curves[0])
        axes.grid(alpha=0.3)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if name == "puzzles":
            axes.set(xscale="log", ylabel="Problems proven (%)")
            axes.xaxis.set_major_formatter("{x:g}")
    if len(grid[0, 0].lines) > 1:
        grid[0, 0].legend()
    figure.savefig(FIGURES / f"{name}.png", dpi=100)


if __name__ == "__main__":
    for name, panels in PANELS.items():
        draw(name, panels)
