"""Every kind of picture: a function of axes, then tables, then options.

Stored reports name these kinds and their options, so each must go on drawing what was stored.
A kind may gain an option that has a default.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from shufflestats.core.exhibits import CUSTOM
from shufflestats.plots import audits, curves, distributions, positions, rankings, stripes
from shufflestats.plots.fonts import make_legible
from shufflestats.plots.labels import fit_labels
from shufflestats.plots.style import choose_fonts, ensure_contrast


@dataclass(frozen=True)
class Kind:
    """The function that draws a kind of picture, and whether more rows need a taller figure."""

    draw: Callable[..., object]
    grows_with_rows: bool = False


def _distances(ax: Axes, table: pd.DataFrame) -> None:
    distances = table["distance"].to_numpy()
    rankings.distance_bars(table.index.tolist(), distances, table["verdict"].tolist(), ax)


def _evidence(ax: Axes, table: pd.DataFrame, alpha: float, noun: str = "test") -> None:
    adjusted = table["adjusted"].dropna()
    rankings.evidence_bars(adjusted.index.tolist(), adjusted.tolist(), alpha, ax, noun)


def _distance_curves(ax: Axes, *tables: pd.DataFrame, names: list[str], **options: Any) -> None:
    for table, name in zip(tables, names, strict=True):
        curves.distance_curve(table, name, ax, **options)


def _measure_curves(ax: Axes, *tables: pd.DataFrame, names: list[str], **options: Any) -> None:
    for table, name in zip(tables, names, strict=True):
        curves.measure_curve(table, name, ax, **options)


def _figure_curves(
    ax: Axes, *tables: pd.DataFrame, names: list[str], meaning: str, percent: bool, title: str
) -> None:
    for table, name in zip(tables, names, strict=True):
        curves.figure_curve(table, name, meaning, percent, ax, title)


def _fitted_curve(
    ax: Axes, table: pd.DataFrame, title: str = "The fitted model", **lines: Any
) -> None:
    curves.fitted_curve(table, title, ax, **lines)


def _heat_map(ax: Axes, counts: pd.DataFrame, cards: int) -> None:
    cells = counts.to_numpy(float)
    fair = np.outer(cells.sum(axis=1), cells.sum(axis=0)) / cells.sum()
    positions.heat_map(cells / fair, ax, size=(cards, cards))


def _zones(ax: Axes, table: pd.DataFrame, fair: list[float]) -> None:
    positions.heat_map(table.to_numpy() / fair, ax, ("zone", "zone"))


def _entropy(
    ax: Axes,
    table: pd.DataFrame,
    fair: float,
    band: list[float],
    by_position: list[float] | None = None,
    title: str = "Position entropy",
) -> None:
    low, high = band
    second_line = None if by_position is None else np.array(by_position)
    by_card = table["entropy"].to_numpy()
    positions.entropy_profile(by_card, second_line, fair, (low, high), ax, title)


def _paths(ax: Axes, table: pd.DataFrame, names: list[str], cards: int, title: str) -> None:
    paths = dict(zip(names, table.to_numpy().T + 1, strict=True))
    positions.card_paths(paths, cards, title, ax)


def _counts(ax: Axes, table: pd.DataFrame, title: str, unit: str, **labels: str) -> None:
    audits.detail_picture(title, table, ax, unit, **labels)


def _histogram(ax: Axes, table: pd.DataFrame, title: str, xlabel: str, unit: str) -> None:
    distributions.histogram_against_fair(table, title, xlabel, ax, unit)


def _law(ax: Axes, table: pd.DataFrame, marked: list[bool], xlabel: str) -> None:
    distributions.law_with_event(table["chance"], np.array(marked), xlabel, ax)


def _wins(ax: Axes, table: pd.DataFrame, title: str) -> None:
    shares = table / table["observed"].sum()
    shares.index = pd.Index(["lost", "won"], name="game")
    distributions.categories_against_fair(shares, title, ax, "share of games")


def _poker(ax: Axes, table: pd.DataFrame) -> None:
    distributions.ratios_to_fair(table, "Poker hands", ax)


def _seats(ax: Axes, table: pd.DataFrame, what: str = "hands with a pair or better") -> None:
    distributions.shares_by_seat(table, what, ax)


def _custom(ax: Axes, plot: Callable[..., object]) -> None:
    if ax.figure.canvas.manager is not None:
        plt.sca(ax)  # A plot that draws through pyplot must not land on another panel.
    plot(ax=ax)


KINDS = {
    "distances": Kind(_distances, grows_with_rows=True),
    "intervals": Kind(rankings.distance_intervals, grows_with_rows=True),
    "headlines": Kind(rankings.headline_dots, grows_with_rows=True),
    "evidence": Kind(_evidence, grows_with_rows=True),
    "distance_curves": Kind(_distance_curves),
    "measure_curves": Kind(_measure_curves),
    "advice": Kind(curves.distance_by_seconds),
    "figure_curves": Kind(_figure_curves),
    "fitted_curve": Kind(_fitted_curve),
    "ranges": Kind(rankings.shuffles_needed, grows_with_rows=True),
    "stripes": Kind(stripes.deck_stripes),
    "heat_map": Kind(_heat_map),
    "zones": Kind(_zones),
    "entropy": Kind(_entropy),
    "paths": Kind(_paths),
    "slug": Kind(positions.slug_profile),
    "counts": Kind(_counts),
    "histogram": Kind(_histogram),
    "law": Kind(_law),
    "wins": Kind(_wins),
    "poker": Kind(_poker),
    "seats": Kind(_seats),
    "true_counts": Kind(distributions.true_counts_by_rank),
    CUSTOM: Kind(_custom),
}


def draw_kind(
    ax: Axes, kind: str, tables: Sequence[pd.DataFrame], options: Mapping[str, Any]
) -> frozenset[str]:
    """Draw tables as a kind of picture, and return any letters that no installed font has.

    Any curve takes the option ``mark``: a number of repeats to mark, and its label.
    """
    own_options = dict(options)
    mark = own_options.pop("mark", None)
    KINDS[kind].draw(ax, *tables, **own_options)
    if mark is not None:
        curves.mark_step(ax, *mark)
    missing = choose_fonts(ax)
    if kind == CUSTOM:  # A user's picture keeps its own looks.
        legend = ax.get_legend()
        return missing.union(*map(make_legible, [] if legend is None else legend.get_texts()))
    missing |= fit_labels(ax)
    ensure_contrast(ax)
    return missing
