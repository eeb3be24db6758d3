"""Boards as SVG or pixels."""

from gomokit._display.raster import rgb_array
from gomokit._display.svg import show

__all__ = ["rgb_array", "show"]
