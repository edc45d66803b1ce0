"""The table of `mixing` as it is printed."""

import math

import pandas as pd

from shufflestats.core.layout import Grid
from shufflestats.distance.interval import NO_LOWER_BOUND
from shufflestats.stats.estimate import Estimate, rounded_down
from shufflestats.stats.pvalues import pvalue_text
from shufflestats.studies.enough import interval_text
from shufflestats.studies.game_text import seconds_cell
from shufflestats.studies.witness_text import witness_words

_MOST_ROWS_SHOWN = 30


def shown_steps(steps: int, landmarks: list[int]) -> list[int]:
    """Return evenly spaced steps of a curve, with its first, its last and the `landmarks`."""
    stride = math.ceil(steps / _MOST_ROWS_SHOWN)
    return [
        step for step in range(1, steps + 1) if step % stride == 0 or step in (1, *landmarks, steps)
    ]


def curve_grid(
    table: pd.DataFrame, landmarks: list[int], figure_format: str | None, seconds: float
) -> Grid:
    """Return the `shown_steps` of a curve, each repeat of which takes so many `seconds`.

    A yardstick's figures are written in `figure_format`; it is None for the whole deck.
    """
    shown = table.loc[shown_steps(len(table), landmarks)]
    lower = shown["exact"].fillna(shown["lower"]).fillna(0)
    columns = {"repeats": [f"{step:,}" for step in shown.index]}
    if shown["lower"].notna().any():
        columns["given away by"] = [_telltale(witness) for witness in shown["witness"]]
    columns["distance"] = list(map(interval_text, lower, shown["upper"]))
    text_columns = sum(map(any, columns.values()))
    if figure_format is None:
        columns["seen"] = [rounded_down(seen) for seen in shown["seen"]]
    else:
        columns |= _figure_columns(shown, figure_format)
    columns["seconds"] = [seconds_cell(step * seconds) for step in shown.index]
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    rows = list(zip(*columns.values(), strict=True))
    return Grid(list(columns), rows, text_columns)


def _telltale(witness: str) -> str:
    return "" if witness == NO_LOWER_BOUND.label else witness_words(witness)


def _figure_columns(table: pd.DataFrame, figure_format: str) -> dict[str, list[str]]:
    figures = [
        Estimate("", "", row.value, row.margin, row.fair, figure_format)
        for _, row in table.iterrows()
    ]
    return {
        "value": [figure.written(figure.value) for figure in figures],
        "margin": [figure.written_margin for figure in figures],
        "fair": [figure.written(figure.fair) for figure in figures],
        "test": ["" if math.isnan(pvalue) else pvalue_text(pvalue) for pvalue in table["pvalue"]],
    }
