"""Printing results, and saving their reports."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from shufflestats.cli.pictures import save_picture
from shufflestats.cli.streams import going_on_unread

if TYPE_CHECKING:
    from shufflestats.result import Result


def show(
    result: Result,
    as_json: bool,
    plot: Path | None = None,
    report: Path | None = None,
    status: int = 0,
) -> None:
    """Print a result, save its picture and report if asked, and end with any `status`."""
    with going_on_unread():
        click.echo(json.dumps(result.to_dict(), allow_nan=False) if as_json else str(result))
    if plot is not None:
        save_picture([result], plot)
    if report is not None:
        save_report([result], report)
    if status:
        raise click.exceptions.Exit(status)


def check_report_folder(folder: Path) -> Path:
    """Refuse a folder that a report cannot be written to."""
    from shufflestats.report.folder import check_folder

    return check_folder(folder)


def save_report(results: Sequence[Result], folder: Path) -> None:
    """Write a report of the results, and say where it is."""
    from shufflestats.report.write import write_report

    click.echo(f"Wrote {write_report(results, folder)}", err=True)
