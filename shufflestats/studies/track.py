"""Where does a card go?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shufflestats.cards.card import Card
from shufflestats.cards.names import card_code
from shufflestats.cards.spec import DeckLike, DeckSpec, cards_of
from shufflestats.core.arrays import Ints
from shufflestats.core.errors import ShuffleStatsError, shown, suggestion
from shufflestats.core.values import is_whole, whole_number
from shufflestats.engine.runner import Chunk, Runner, checked_trials, checked_workers
from shufflestats.engine.streams import RandomSource, resolve_seed
from shufflestats.exact.faros import shortest_faros
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Faro, Shuffle, parse
from shufflestats.shuffles.compose import chain, single_steps
from shufflestats.shuffles.simplify import Folded, simplify
from shufflestats.studies.analyze import run_fields
from shufflestats.studies.model_notes import model_fields
from shufflestats.studies.tracking import Tracking


@dataclass(frozen=True)
class _Task:
    sampler: Sampler
    starts: tuple[int, ...]

    def __call__(self, chunk: Chunk) -> Ints:
        """Count each card's final positions and, for two cards, their distance plus n."""
        decks = self.sampler(chunk)
        n = self.sampler.n
        values = [(decks == start).argmax(axis=1) for start in self.starts]
        if len(values) == 2:
            values.append(values[1] - values[0] + n)
        return np.array([np.bincount(row, minlength=2 * n) for row in values])


def track(
    card: Card | str | int,
    routine: str | Shuffle | None = None,
    trials: int = 10_000,
    *,
    other: Card | str | int | None = None,
    to: int | None = None,
    deck: DeckLike = 52,
    rng: RandomSource = None,
    workers: int | None = None,
) -> Tracking:
    """Follow a card through a routine, or find the faros that put it where you want it.

    A routine with no chance in it gives the card's exact position after each step. Any other
    gives the simulated distribution of where it ends.

    Parameters
    ----------
    card : Card, str or int
        A card in any spelling (of several alike, the topmost), or its starting position: 1 is
        the top, and -1 the bottom.
    routine : str or Shuffle, optional
        What is done to the deck. Give either this or `to`.
    other : Card, str or int, optional
        A second card, to follow it too and measure how far below `card` it lies.
    to : int, optional
        A position, counted like that of `card`. The routine is then the shortest run of in- and
        out-faros that takes the card there.
    trials, deck, rng, workers
        As in `simulate`.

    Returns
    -------
    Tracking
        Its tables count positions from 0, and its text from 1.

    Examples
    --------
    >>> import shufflestats as ss
    >>> (ss.track("2H", "faro(out)*3").steps["position"] + 1).tolist()
    [2, 3, 5, 9]
    >>> ss.track("AH", to=7).routine
    'faro(in), faro(in), faro(out)'
    """
    spec = DeckSpec.parse(deck)
    n = len(spec)
    starts = [_start_of(card, spec)]
    if other is not None:
        starts.append(_start_of(other, spec, besides=starts[0]))
    if routine is not None and to is None:
        shuffle = parse(routine)
    elif routine is None and to is not None:
        faros = shortest_faros(starts[0], _index("to", to, n), n)
        shuffle = chain(faros or [Faro() * 0])
    else:
        raise ShuffleStatsError("give either a routine, or a position to faro the card to")
    sampler = Sampler.prepare(shuffle, spec)
    trials = checked_trials(trials)
    is_fixed = isinstance(sampler.routine, Folded)
    runner = Runner(1 if is_fixed else trials, resolve_seed(rng), checked_workers(workers))
    counts = runner.total(_Task(sampler, tuple(starts)), lambda a, b: a + b, n, str(shuffle))
    ends = [_table(row[:n], np.arange(n), np.full(n, 1 / n), "position") for row in counts[:2]]
    distances = None
    if other is not None:
        gaps = np.delete(np.arange(1 - n, n), n - 1)
        fair = (n - abs(gaps)) / (n * (n - 1))
        distances = _table(counts[2, gaps + n], gaps, fair, "distance")
    return Tracking(
        **run_fields(spec, runner),
        routine=str(shuffle),
        names=tuple(spec.names[starts].tolist()),
        starts=tuple(starts),
        steps=_steps_table(shuffle, starts, n) if is_fixed else None,
        table=ends[0],
        other_table=None if other is None else ends[1],
        distances=distances,
        **model_fields(shuffle),
    )


def _index(what: str, position: object, n: int) -> int:
    """Return a position that counts from 1 at the top or -1 at the bottom, counted from 0."""
    place = whole_number(what, position, -n, n)
    if place == 0:
        raise ShuffleStatsError(f"{what} counts from 1 at the top, or from -1 at the bottom")
    return place - 1 if place > 0 else n + place


def _start_of(card: Card | str | int, spec: DeckSpec, besides: int | None = None) -> int:
    """Return where a card starts, passing over the place `besides` if another copy will do."""
    if is_whole(card):
        places = [_index("a card's position", card, len(spec))]
    else:
        code = (card if isinstance(card, Card) else Card.named(str(card))).code
        codes = [held.code for held in cards_of(spec)]
        if isinstance(card, str) and code not in codes:
            code = card_code(card) or code
        places = [place for place, held in enumerate(codes) if held == code]
        if not places and code.removeprefix("-").isdecimal():
            return _start_of(int(code), spec, besides)
        if not places:
            offer = suggestion(code, codes, "Give one or two cards, and then one quoted routine.")
            raise ShuffleStatsError(f"{shown(code)} is not in the deck.{offer}")
    if places == [besides]:
        raise ShuffleStatsError("the two cards to track are the same card")
    return next(place for place in places if place != besides)


def _table(observed: Ints, values: Ints, fair: np.ndarray, name: str) -> pd.DataFrame:
    columns = {"observed": observed, "expected": fair * observed.sum()}
    return pd.DataFrame(columns, pd.Index(values, name=name))


def _steps_table(routine: Shuffle, starts: list[int], n: int) -> pd.DataFrame:
    """Return where the cards lie after each step of a routine with no chance in it."""
    # A long routine repeats a few objects, so each is worked out once.
    known: dict[int, tuple[str, Ints]] = {}
    moves = ["start"]
    places = [np.array(starts)]
    for step in single_steps(routine):
        if id(step) not in known:
            order = np.asarray(simplify(step, n).permutation(n))
            known[id(step)] = str(step), np.argsort(order).astype(np.int16)
        text, destinations = known[id(step)]
        moves.append(text)
        places.append(destinations[places[-1]])
    positions = np.array(places, dtype=np.int64).T
    table = pd.DataFrame({"move": moves, "position": positions[0]}).rename_axis("step")
    if len(starts) == 2:
        return table.assign(other_position=positions[1], distance=positions[1] - positions[0])
    return table
