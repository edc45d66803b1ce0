"""Estimates, and a fair deck's values, as DataFrames."""

from collections.abc import Mapping

import pandas as pd

from shufflestats.stats.estimate import Estimate

FAIR_DECK = "a fair deck"


def figures_table(figures: Mapping[str, Estimate]) -> pd.DataFrame:
    """Return a row for each named estimate: its ``value``, 95% ``margin`` and ``fair`` value."""
    rows = [(one.value, one.margin, one.fair) for one in figures.values()]
    names = pd.Index(list(figures), name="figure")
    return pd.DataFrame(rows, names, ["value", "margin", "fair"], dtype=float)


def fair_row_of(table: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    """Return one row of a fair deck's `values`, for those columns of `table` that have one."""
    columns = table.columns[table.columns.isin(values.index)]
    index = pd.Index([FAIR_DECK], name=table.index.name)
    return pd.DataFrame([values[columns].to_numpy()], index, columns, dtype=float)
