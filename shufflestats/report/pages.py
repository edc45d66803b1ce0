"""A report as HTML, Markdown and CSV. Users' text stays text in each."""

import base64
import html
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import jinja2
import pandas as pd

from shufflestats.core.writing import csv_cell
from shufflestats.report.outline import Passage, outline
from shufflestats.report.stored import Report, png_size

MARKDOWN_MARK = "<!-- Written by shufflestats report. The next run replaces this file. -->"
# A table of more letters across than this is laid out as cards on a phone.
_NARROW_LETTERS = 46
_PICTURES_IN_A_ROW = 3
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# Whatever Markdown could read as markup, or turn into a link.
_MARKUP = re.compile(
    r"[<>&\\`*\[\]|~$#{]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?= |$)|(?<=www)\.|:(?=//)|@"
)


def html_page(report: Report, images: Mapping[str, bytes]) -> str:
    """Return the whole report as one file that asks for nothing else."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("shufflestats.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    embedded = {
        name: (base64.b64encode(png).decode(), *png_size(png)) for name, png in images.items()
    }
    environment.globals["percent"] = "{:.1%}".format
    template = environment.get_template("report.html")
    passages = outline(report._body)
    return template.render(title=report.title, passages=passages, images=embedded, is_wide=_is_wide)


def _is_wide(grid: Mapping[str, Any]) -> bool:
    """Tell whether a grid is too wide for a phone, even with its headings wrapped."""
    widths = []
    for heading, *cells in zip(grid["header"], *grid["rows"], strict=True):
        widths.append(max(map(len, [*heading.split(), *cells])))
    return sum(widths) + 2 * len(widths) > _NARROW_LETTERS


def _escaped(text: str) -> str:
    """Return text on one line, such that Markdown shows it as it is."""
    line = " ".join(text.split())
    return _MARKUP.sub(lambda mark: _ENTITIES.get(mark[0], f"\\{mark[0]}"), line)


def _table_lines(header: Sequence[str], sides: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, sides, *rows))


def _markdown_blocks(block: Mapping[str, Any]) -> Iterator[str]:
    if block["type"] == "bullets":
        yield _escaped(block["lead"])
        yield "\n".join(f"- {_escaped(item)}" for item in block["items"])
    elif block["type"] == "grid":
        yield _markdown_grid(block)
    elif block["type"] == "pictures":
        yield from _markdown_pictures(block["pictures"])
    else:
        stress = "**" if "tone" in block or "is_title" in block else ""
        yield from (f"{stress}{_escaped(line)}{stress}" for line in block["text"].splitlines())


def _markdown_passage(passage: Passage) -> list[str]:
    blocks = [text for block in passage.blocks for text in _markdown_blocks(block) if text]
    if passage.heading is None:
        return blocks
    if passage.summary is None:
        return [f"{'#' * min(passage.level, 4)} {_escaped(passage.heading)}", *blocks]
    # Markdown is not read within this HTML, which a blank line would end.
    summary = " — ".join(filter(None, [passage.heading, passage.summary]))
    summary = " ".join(html.escape(summary).split())
    return [f"<details>\n<summary>{summary}</summary>", *blocks, "</details>"]


def _markdown_grid(grid: Mapping[str, Any]) -> str:
    header = [_escaped(cell) for cell in grid["header"]]
    rows = [list(map(_escaped, row)) for row in grid["rows"]]
    sides = ["---" if column < grid["text_columns"] else "--:" for column in range(len(header))]
    return _table_lines(header, sides, rows)


def _markdown_pictures(pictures: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """Yield a lone picture as it is, and several as tables, which set them side by side."""
    links = [f"![{_escaped(one['caption'])}](images/{one['name']}.png)" for one in pictures]
    if len(links) == 1:
        yield links[0]
        return
    for start in range(0, len(links), _PICTURES_IN_A_ROW):
        row = links[start : start + _PICTURES_IN_A_ROW]
        yield _table_lines(row, ["---"] * len(row), [])


def markdown_page(report: Report) -> str:
    """Return the report as Markdown, with its pictures in ``images/``."""
    blocks = [text for passage in outline(report._body) for text in _markdown_passage(passage)]
    return "\n\n".join([MARKDOWN_MARK, f"# {_escaped(report.title)}", *blocks]) + "\n"


def csv_text(table: pd.DataFrame) -> str:
    """Return a table with its index as the first column; NaN is an empty cell."""
    rows = [(table.index.name or "", *table.columns), *table.itertuples(name=None)]
    return "".join(",".join(map(_csv_value, row)) + "\n" for row in rows)


def _csv_value(value: Any) -> str:
    if isinstance(value, str):
        return csv_cell(value)
    is_nan = value != value
    return "" if is_nan else str(value)
