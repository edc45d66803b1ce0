"""What the explorer shows at one moment, as HTML for its widgets and as a still for saving."""

from __future__ import annotations

import base64
import hashlib
import html
from collections.abc import Sequence
from dataclasses import dataclass

from shufflestats.core.layout import Answer, Block, as_html, as_text, html_box

_LINE = "line-height: 1.4"
_ERROR = "border-left: 4px solid #D55E00; padding-left: 0.6em"
_STILL_NOTE = "<p><i>This is a still of the explorer. Run the cell to get its controls.</i></p>"
# In a saved notebook, JupyterLab puts an error where the controls were: bare text, with no element
# inside. The still hides that. A notebook that is not trusted shows neither this style nor widgets.
_HIDE_DEAD_CONTROLS = (
    "<style>.jp-OutputArea-child:has(+ * .shufflestats-still) > "
    ".jp-OutputArea-output.lm-Panel:not(:has(*)) {display: none}</style>"
)


@dataclass(frozen=True)
class Page:
    """The `answers` with their picture and details, or else a `problem` in their place."""

    problem: str = ""
    answers: Sequence[Answer] = ()
    fine_print: str = ""
    png: bytes = b""
    details: Sequence[Block] = ()
    code: str = ""
    repeats: int = 0

    def above(self) -> str:
        """Return the HTML that goes between the slider and the picture."""
        if self.problem:
            return f'<div role="alert" style="{_ERROR}">{verbatim(self.problem)}</div>'
        lines = "".join(
            f"<div><b>{html.escape(answer.verdict)}</b></div>"
            + "".join(f"<div>{html.escape(line)}</div>" for line in answer.lines)
            for answer in self.answers
        )
        small = f'<div style="font-size: 90%; opacity: 0.8">{html.escape(self.fine_print)}</div>'
        return html_box(f'<div style="{_LINE}">{lines}{small}</div>')

    def below(self) -> str:
        """Return the fold that goes below the picture."""
        if not self.code:
            return ""
        text = as_html([*self.details, "These calls give the same results:"])
        return (
            f'<details style="{_LINE}"><summary style="cursor: pointer">How to read this, the '
            f"figures, and the code</summary>{text}{verbatim(self.code)}</details>"
        )

    @property
    def digest(self) -> str:
        """A CSS class that only the still of this page has."""
        return "shufflestats-" + hashlib.sha256(repr(self).encode()).hexdigest()[:8]

    def still(self, css_class: str) -> dict[str, str]:
        """Return the page as an output that needs no widgets, with `css_class` on its HTML."""
        text = f"{as_text([*self.answers, self.fine_print])}\n\n{self.code}"
        bundle = {"text/plain": self.problem or text.strip()}
        image = ""
        if self.png:
            bundle["image/png"] = base64.b64encode(self.png).decode()
            source = f"data:image/png;base64,{bundle['image/png']}"
            image = f'<img src="{source}" alt="The explorer\'s picture">'
        bundle["text/html"] = (
            f'<div class="shufflestats-still {css_class} {self.digest}">{_STILL_NOTE}'
            f"{self.above()}{image}{self.below()}</div>{_HIDE_DEAD_CONTROLS}"
        )
        return bundle


def verbatim(text: str) -> str:
    """Return text in fixed-width type, where a caret stays under what it points at."""
    style = f"white-space: pre-wrap; word-break: normal; {_LINE}"
    return html_box(f'<pre style="{style}">{html.escape(text)}</pre>')
