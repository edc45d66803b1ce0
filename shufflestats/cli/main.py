"""The ``shufflestats`` command, and its exit statuses."""

import io
import sys
import traceback
import warnings
from typing import Any, NoReturn

import click

from shufflestats.cli.advise import advise
from shufflestats.cli.analyze import analyze
from shufflestats.cli.audit import audit
from shufflestats.cli.compare import compare
from shufflestats.cli.distance import distance
from shufflestats.cli.fit import fit
from shufflestats.cli.mixing import mixing
from shufflestats.cli.models import models
from shufflestats.cli.odds import odds
from shufflestats.cli.output import stop_printing
from shufflestats.cli.play import play
from shufflestats.cli.poker_test import poker_test
from shufflestats.cli.report import report
from shufflestats.cli.simulate import simulate
from shufflestats.cli.stripes import stripes
from shufflestats.cli.track import track
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.version import __version__

BAD_INPUT = 2
CRASH = 70
INTERRUPTED = 130


class _Commands(click.Group):
    """Turns each way that a command can end into one message and a status."""

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda text, *_: click.echo(f"Warning: {text}", err=True)
                return super().invoke(ctx)
        except click.exceptions.Exit:
            raise
        except click.ClickException as error:
            _fail(BAD_INPUT, error.format_message())
        except ShuffleStatsError as error:
            _fail(BAD_INPUT, str(error))
        except MemoryError:
            _fail(BAD_INPUT, "not enough memory; ask for fewer trials or workers")
        except (KeyboardInterrupt, click.Abort):
            _fail(INTERRUPTED, "interrupted")
        except BrokenPipeError:
            stop_printing()
            ctx.exit()
        except Exception:
            traceback.print_exc()
            _fail(CRASH, "a crash, in shufflestats or in code that it loaded")


def _fail(status: int, message: str) -> NoReturn:
    click.echo(f"Error: {message}", err=True)
    raise click.exceptions.Exit(status)


@click.group(
    cls=_Commands,
    commands=[
        advise,
        analyze,
        audit,
        compare,
        distance,
        fit,
        mixing,
        models,
        odds,
        play,
        poker_test,
        report,
        simulate,
        stripes,
        track,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="shufflestats")
def main() -> None:
    """The statistics of card shuffling. Start with `shufflestats compare`.

    A routine is written like "riffle*2, strip, riffle, cut". Quote it, or the shell will read
    its * and brackets.
    """
