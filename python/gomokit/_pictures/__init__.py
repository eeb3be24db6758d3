"""Boards as SVG or pixels, and results as HTML tables."""

from gomokit._pictures._markup import Svg, printable, table
from gomokit._pictures._raster import rgb_array
from gomokit._pictures._svg import clickable, show

__all__ = ["Svg", "clickable", "printable", "rgb_array", "show", "table"]
