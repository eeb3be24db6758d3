"""Text that stays text in SVG and HTML, and the two kinds of markup that notebooks display."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable
from numbers import Number

# XML cannot hold controls or surrogates even escaped, and direction overrides reorder neighbours.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


class Svg(str):
    """SVG source that a notebook displays as a picture.

    Its repr is the same board as text, which is all that an untrusted notebook shows of it.
    """

    _text = ""

    def __new__(cls, source: str, text: str = "") -> Svg:
        svg = super().__new__(cls, source)
        svg._text = text
        return svg

    def _repr_svg_(self) -> str:
        return str(self)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return {"image/svg+xml": str(self), "text/plain": repr(self)}

    def __repr__(self) -> str:
        return self._text or f"<SVG of {len(self):,} characters>"


def printable(text: object) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", str(text))


def escape(text: object) -> str:
    """ASCII, so that the markup can be written to a file in any default encoding."""
    return html.escape(printable(text)).encode("ascii", "xmlcharrefreplace").decode()


def table(
    rows: Iterable[Iterable[object]],
    header: Iterable[object] | None = None,
    title: str | None = None,
) -> str:
    """An HTML table of each cell's `str`, in the page's own colours. `None` is an empty cell.

    A column of numbers, or of strings such as "+0.25" and "1,024", is aligned to the right.
    """
    body = [list(row) for row in rows]
    textual = {column for row in body for column, cell in enumerate(row) if not _is_numeric(cell)}

    def row_of(tag: str, cells: Iterable[object]) -> str:
        marked_up = (
            f'<{tag} style="text-align:{"left" if column in textual else "right"};'
            f'padding:0.25em 0.75em">{"" if cell is None else escape(cell)}</{tag}>'
            for column, cell in enumerate(cells)
        )
        return f"<tr>{''.join(marked_up)}</tr>"

    # Without these classes, Jupyter typesets whatever lies between two dollar signs.
    classes = "tex2jax_ignore mathjax_ignore"
    parts = [f'<table class="{classes}" style="border-collapse:collapse;color:inherit">']
    if title is not None:
        style = (
            "caption-side:top;text-align:left;font-weight:bold;color:inherit;padding:0.25em;"
            "width:max-content;max-width:40em"
        )
        parts.append(f'<caption style="{style}">{escape(title)}</caption>')
    if header is not None:
        parts.append(f"<thead>{row_of('th', header)}</thead>")
    return "".join([*parts, "<tbody>", *(row_of("td", row) for row in body), "</tbody></table>"])


def _is_numeric(cell: object) -> bool:
    if cell is None or isinstance(cell, Number):
        return True
    return re.fullmatch(r"([-+]?\d[\d,.]*%?)?", str(cell)) is not None
