"""The table of `mixing` as it is printed, and its witnesses in words."""

import math

import pandas as pd

from shufflestats.core.layout import Grid
from shufflestats.distance.counting import COUNTING
from shufflestats.distance.surprisal import LOW_ENTROPY
from shufflestats.distance.witness_bound import LEARNED
from shufflestats.distance.witnesses import CLUMPS, SLOW_WAVES
from shufflestats.features import order, places
from shufflestats.features.arrangement import WHOLE_ORDER
from shufflestats.stats.estimate import Estimate, rounded_down
from shufflestats.stats.pvalues import pvalue_text
from shufflestats.studies.enough import interval_text
from shufflestats.studies.game_text import seconds_cell

_MOST_ROWS_SHOWN = 30
TELLTALES = {
    order.RISING_SEQUENCES.label: "the rising sequences still give it away",
    order.NEIGHBOURS_KEPT.label: "old neighbours still give it away",
    order.VALLEYS.label: "the valleys still give it away",
    places.TOP_CARD.label: "the top card still gives it away",
    places.BOTTOM_CARD.label: "the bottom card still gives it away",
    order.BOTTOM_IN_ORDER.label: "the order of the old bottom cards still gives it away",
    order.BOTTOM_RUN.label: "the ordered run at the bottom still gives it away",
    places.UNMOVED_CARDS.label: "the unmoved cards still give it away",
    SLOW_WAVES: "slow waves in position still give it away",
    CLUMPS: "the clumps of like cards still give it away",
    LEARNED: "a learned mix of signs still gives it away",
    COUNTING: "it still has too few outcomes to reach every order",
    LOW_ENTROPY: "it has still taken too little randomness to reach all orders evenly",
    WHOLE_ORDER: "some orders still come too often",
}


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
        columns["witness"] = list(shown["witness"])
    columns["distance"] = list(map(interval_text, lower, shown["upper"]))
    text_columns = len(columns)
    if figure_format is None:
        columns["seen"] = [rounded_down(seen) for seen in shown["seen"]]
    else:
        columns |= _figure_columns(shown, figure_format)
    columns["seconds"] = [seconds_cell(step * seconds) for step in shown.index]
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    rows = list(zip(*columns.values(), strict=True))
    return Grid(list(columns), rows, text_columns)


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
