"""``shufflestats audit``."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from shufflestats.cli.loading import load_function
from shufflestats.cli.options import (
    count,
    json_option,
    plot_option,
    report_option,
    seed_option,
    workers_option,
)
from shufflestats.cli.output import show
from shufflestats.cli.sources import named_files, reading_options
from shufflestats.core.errors import ShuffleStatsError

_STATUSES = {"no_bias_found": 0, "biased": 1, "too_little_data": 3}


@click.command()
@click.argument("file", required=False)
@click.argument("more_files", metavar="[FILE]...", nargs=-1)
@click.option("--function", metavar="MODULE:NAME", help="A Python function that shuffles a list.")
@click.option("--command", help="A program that prints decks. It is run without a shell.")
@click.option(
    "--trials",
    type=count,
    metavar="COUNT",
    help="Decks to take.  [default: all; 10,000 calls of a function; 1,000 runs of a program "
    "that prints one]",
)
@click.option("--timeout", default=60.0, show_default=True, help="Seconds for a run of --command.")
@click.option("--alpha", default=0.01, show_default=True, help="The chance of a false alarm.")
@reading_options
@seed_option
@workers_option
@json_option
@plot_option
@report_option
def audit(
    file: str | None,
    more_files: tuple[str, ...],
    function: str | None,
    command: str | None,
    timeout: float,
    alpha: float,
    chained: bool,
    rng: int | None,
    workers: int | None,
    as_json: bool,
    plot: Path | None,
    report: Path | None,
    **reading: Any,
) -> None:
    """Test whether a real shuffler is fair, and name its fault.

    Give a FILE of decks, hands, bridge deals or counts (- is standard input), several files or a
    folder; or --function, or --command. The exit status is 1 if it finds bias, and 3 if there is
    too little data.

    Example: shufflestats audit --function random:shuffle
    """
    from shufflestats.engine.streams import resolve_seed
    from shufflestats.files.programs import read_command
    from shufflestats.files.read import checked_options
    from shufflestats.files.sources import read_paths, records_of
    from shufflestats.studies.audit.study import audit as study, checked_alpha

    if [file, function, command].count(None) != 2:
        raise ShuffleStatsError(
            "give one of a file (- is standard input), --function and --command"
        )
    # Checked first, since reading the decks can take long.
    alpha = checked_alpha(alpha)
    rng = resolve_seed(rng)
    if command is not None:
        records = read_command(command, timeout=timeout, chained=chained, **reading)
    elif file is not None:
        files = named_files(file, *more_files)
        records = read_paths(files, checked_options(chained=chained, **reading))
    else:
        with redirect_stdout(sys.stderr):  # What the user's code prints is no part of the result.
            shuffle = load_function(str(function))
            records = records_of(shuffle, checked_options(chained=chained, **reading))
    result = study(records, alpha=alpha, chained=chained, rng=rng, workers=workers)
    show(result, as_json, plot, report, _STATUSES[result.verdict])
