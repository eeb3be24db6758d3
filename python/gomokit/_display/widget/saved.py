"""The picture that a notebook's file keeps of a widget.

A widget's state lives in its kernel, so a notebook that is reopened or exported has none of it.
Each widget is therefore followed by an ordinary output, which is kept up to date, and which its
view hides. After a page is reloaded, Jupyter no longer routes the kernel's updates to that output,
so the view writes them there itself.
"""

from base64 import b64encode
from uuid import uuid4

from IPython.display import display, update_display

from gomokit._support.markup import Svg, escape

_HINT = "This is a picture of the board. Run the cell again to use it."
# Hides Jupyter's "model not found" in the output above, but not a fault of the installation.
_STYLE = (
    "<style>.jp-OutputArea-child:has(+ * .gomokit-saved)"
    ":not(:has(.gomokit, .jupyter-widgets-error-widget)) { display: none }</style>"
)


class SavedPicture:
    def __init__(self) -> None:
        self.id = f"gomokit-{uuid4().hex}"
        self._svg, self._status = Svg(""), ""
        self._is_displayed = False

    def display(self) -> None:
        display(self.bundle(), raw=True, display_id=self.id)
        self._is_displayed = True

    def update(self, svg: Svg, status: str) -> None:
        is_new = (svg, status) != (self._svg, self._status)
        self._svg, self._status = svg, status
        if is_new and self._is_displayed:
            update_display(self.bundle(), raw=True, display_id=self.id)

    def bundle(self) -> dict[str, str]:
        # An untrusted notebook drops inline SVG but keeps an image, in which no script can run.
        source = f"data:image/svg+xml;base64,{b64encode(self._svg.encode()).decode()}"
        html = (
            f'<div class="gomokit-saved {self.id}">{_STYLE}'
            f"<p><b>{escape(self._status)}</b><br>{_HINT}</p>"
            f'<img alt="The board" src="{source}"></div>'
        )
        text = f"{self._svg!r}\n{self._status}\n{_HINT}"
        return {"text/html": html, "image/svg+xml": str(self._svg), "text/plain": text}
