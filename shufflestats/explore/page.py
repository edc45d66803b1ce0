"""What the explorer shows at one moment, as HTML for its widgets and as a still for saving."""

from __future__ import annotations

import base64
import html
from collections.abc import Sequence
from dataclasses import dataclass

from shufflestats.core.layout import Block, as_html, as_text, html_box

_LINE = "line-height: 1.4"
_ERROR = "border-left: 4px solid #D55E00; padding-left: 0.6em"


@dataclass(frozen=True)
class Page:
    """An answer, or a `problem` in its place: never both, so that neither passes for the other."""

    problem: str = ""
    summary: Sequence[Block] = ()
    png: bytes = b""
    details: Sequence[Block] = ()
    code: str = ""

    def above(self) -> str:
        """Return the HTML that goes above the picture."""
        if self.problem:
            return f'<div role="alert" style="{_ERROR}">{_verbatim(self.problem)}</div>'
        return f'<div style="{_LINE}">{as_html(self.summary)}</div>'

    def below(self) -> str:
        """Return the HTML that goes below the picture."""
        if not self.code:
            return ""
        text = as_html([*self.details, "These calls give the same results:"])
        return f'<div style="{_LINE}">{text}{_verbatim(self.code)}</div>'

    def still(self, css_class: str) -> dict[str, str]:
        """Return the page as an output that needs no widgets, with `css_class` on its HTML."""
        bundle = {"text/plain": self.problem or f"{as_text(self.summary)}\n\n{self.code}"}
        image = ""
        if self.png:
            bundle["image/png"] = base64.b64encode(self.png).decode()
            source = f"data:image/png;base64,{bundle['image/png']}"
            image = f'<img src="{source}" alt="The explorer\'s picture">'
        bundle["text/html"] = f'<div class="{css_class}">{self.above()}{image}{self.below()}</div>'
        return bundle


def _verbatim(text: str) -> str:
    """Return text in fixed-width type, where a caret stays under what it points at."""
    return html_box(f'<pre style="white-space: pre-wrap; {_LINE}">{html.escape(text)}</pre>')
