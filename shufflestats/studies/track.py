"""Where does a card go, or a slug? Does a target follow its key cards?"""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shufflestats.cards.card import Card
from shufflestats.cards.names import card_code
from shufflestats.cards.spec import DeckLike, DeckSpec, cards_of, has_repeats
from shufflestats.core.arrays import Ints
from shufflestats.core.errors import ShuffleStatsError, shown, suggestion
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import is_whole, whole_number
from shufflestats.engine.runner import Chunk, Runner, checked_trials, checked_workers
from shufflestats.engine.streams import RandomSource, resolve_seed
from shufflestats.exact.fair import gap_law
from shufflestats.exact.faros import shortest_faros
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Faro, Shuffle, parse
from shufflestats.shuffles.compose import chain, single_steps
from shufflestats.shuffles.simplify import Folded, simplify
from shufflestats.studies.key_cards import follow_counts, follow_table
from shufflestats.studies.model_notes import model_fields
from shufflestats.studies.run import run_fields
from shufflestats.studies.slug import SlugTracking, slug_tally, stretches_table
from shufflestats.studies.tracking import Tracking, labels_of

_RANGE = re.compile(r"\s*(-?[0-9]{1,9})\s*\.\.\s*(-?[0-9]{1,9})\s*")
_USUAL_WITHIN = 5


@dataclass(frozen=True)
class _Task:
    sampler: Sampler
    starts: tuple[int, ...]
    within: int

    def __call__(self, chunk: Chunk) -> Ints:
        """Count each card's final positions and, for several cards, two rows more.

        These are the distance of the last from the one before, plus ``n - 1``, and `follow_counts`.
        """
        decks = self.sampler(chunk).order
        n = self.sampler.n
        positions = [(decks == start).argmax(axis=1) for start in self.starts]
        counts = [np.bincount(row, minlength=2 * n) for row in positions]
        if len(positions) > 1:
            counts.append(np.bincount(positions[-1] - positions[-2] + n - 1, minlength=2 * n))
            follows = follow_counts(positions, self.within)
            counts.append(np.pad(follows, (0, 2 * n - len(follows))))
        return np.array(counts)


def track(
    card: Card | str | int | range | tuple[int, int],
    routine: str | Shuffle | None = None,
    trials: int = 10_000,
    *,
    other: Card | str | int | None = None,
    target: Card | str | int | None = None,
    within: int | None = None,
    to: int | None = None,
    deck: DeckLike = 52,
    rng: RandomSource = None,
    workers: int | None = None,
) -> Tracking:
    """Follow a card, a slug or key cards through a routine, or faro a card to where you want it.

    A routine with no chance in it gives the card's exact position after each step. Any other
    gives the simulated distribution of where it ends.

    Parameters
    ----------
    card : Card, str, int or range
        A card in any spelling (of several alike, the topmost), or its starting position: 1 is
        the top, and -1 the bottom. A range of positions, such as ``"1..26"``, ``(1, 26)`` or
        ``range(1, 27)``, is a slug, which is followed as a whole.
    routine : str or Shuffle, optional
        What is done to the deck. Give either this or `to`.
    other : Card, str or int, optional
        A second card, to follow it too and measure how far below `card` it lies.
    target : Card, str or int, optional
        A card that `card` and `other` are the keys to. Without it, `other` is the target.
    within : int, default 5
        The target counts as following a key if it is among this many next cards.
    to : int, optional
        A position, counted like that of `card`. The routine is then the shortest run of in- and
        out-faros that takes the card there.
    trials, deck, rng, workers
        As in `simulate`.

    Returns
    -------
    Tracking
        Its tables count positions from 0, and its text from 1. That of a slug has ``stretches``.

    Examples
    --------
    >>> import shufflestats as ss
    >>> (ss.track("2H", "faro(out)*3").steps["position"] + 1).tolist()
    [2, 3, 5, 9]
    >>> ss.track("AH", to=7).routine
    'faro(in), faro(in), faro(out)'
    >>> ss.track("2S", "riffle*2", target="AS", rng=1).follows[["chance", "fair"]].round(1)
                 chance  fair
    event
    AS after 2S     0.8   0.1
    """
    spec = DeckSpec.parse(deck)
    n = len(spec)
    others = [one for one in (other, target) if one is not None]
    slug = _slug_of(card, spec)
    if slug is not None and (others or to is not None):
        raise ShuffleStatsError("a slug is followed by itself, through a routine")
    if within is not None and not others:
        raise ShuffleStatsError("within needs a key card and a target")
    within = whole_number("within", _USUAL_WITHIN if within is None else within, 1, MAX_CARDS)
    starts = list(slug or [])
    for one in () if slug else (card, *others):
        starts.append(_start_of(one, spec, besides=starts))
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
    names = tuple(spec.names[starts].tolist())
    fields = run_fields(spec, runner) | model_fields(shuffle)
    fields |= {"routine": str(shuffle), "names": names, "starts": tuple(starts)}
    if slug is not None:
        return _track_slug(slug, sampler, runner, fields)

    counts = runner.total(_Task(sampler, tuple(starts), within), operator.add, n, str(shuffle))
    ends: list[Any] = [_positions_table(row[:n]) for row in counts[: len(starts)]]
    ends += [None, None]
    if others:
        labels = labels_of(names, starts, has_repeats(spec))
        fields["follows"] = follow_table(counts[-1], runner.trials, labels, within, n)
        if is_fixed:
            chance = fields["follows"]["chance"]
            fields["follows"] = fields["follows"].assign(low=chance, high=chance)
        fields["within"] = within
    return Tracking(
        **fields,
        steps=_steps_table(shuffle, starts, n) if is_fixed else None,
        table=ends[0],
        other_table=ends[1],
        target_table=ends[2],
        distances=_distances_table(counts[-2], n) if others else None,
    )


def _track_slug(slug: range, sampler: Sampler, runner: Runner, fields: dict[str, Any]) -> Tracking:
    def tally(chunk: Chunk) -> Ints:
        return slug_tally(sampler(chunk).order, slug)

    counts = runner.total(tally, operator.add, sampler.n, str(sampler.written))
    return SlugTracking(
        **fields,
        steps=None,
        table=_positions_table(counts[0, :-1]),
        other_table=None,
        distances=None,
        stretches=stretches_table(counts, slug),
        _is_exact=isinstance(sampler.routine, Folded),
    )


def _slug_of(card: object, spec: DeckSpec) -> range | None:
    """Return the starting positions of a slug, counted from 0, or None for a single card."""
    n = len(spec)
    if isinstance(card, str) and card not in spec.names and (ends := _RANGE.fullmatch(card)):
        card = (int(ends[1]), int(ends[2]))
    if isinstance(card, range) and card.step == 1:
        card = (card.start, card.stop - 1)
    if not isinstance(card, tuple | list | range):
        return None
    if isinstance(card, range) or len(card) != 2:
        raise ShuffleStatsError(f"a slug is a range of positions such as 1..26, not {shown(card)}")
    first, last = (_index("each end of a slug", end, n) for end in card)
    if first > last:
        raise ShuffleStatsError(f"the slug runs backwards: write {card[1]}..{card[0]}")
    return range(first, last + 1)


def _index(what: str, position: object, n: int) -> int:
    """Return a position that counts from 1 at the top or -1 at the bottom, counted from 0."""
    place = whole_number(what, position, -n, n)
    if place == 0:
        raise ShuffleStatsError(f"{what} counts from 1 at the top, or from -1 at the bottom")
    return place - 1 if place > 0 else n + place


def _start_of(card: object, spec: DeckSpec, besides: Sequence[int]) -> int:
    """Return where a card starts, passing over the places `besides` if another copy will do."""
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
            offer = suggestion(code, codes, "Give up to three cards, and then one quoted routine.")
            raise ShuffleStatsError(f"{shown(code)} is not in the deck.{offer}")
    if set(places) <= set(besides):
        raise ShuffleStatsError("two of the cards to track are the same card")
    return next(place for place in places if place not in besides)


def _positions_table(observed: Ints) -> pd.DataFrame:
    expected = np.full(len(observed), 1 / len(observed)) * observed.sum()
    columns = {"observed": observed, "expected": expected}
    return pd.DataFrame(columns, pd.Index(np.arange(len(observed)), name="position"))


def _distances_table(counts: Ints, n: int) -> pd.DataFrame:
    observed = counts[: 2 * n - 1]
    columns = {"observed": observed, "expected": gap_law(n) * observed.sum()}
    return pd.DataFrame(columns, pd.Index(np.arange(1 - n, n), name="distance")).drop(0)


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
    for column, places_of_card in zip(
        ("other_position", "target_position"), positions[1:], strict=False
    ):
        table[column] = places_of_card
    if len(starts) > 1:
        table["distance"] = positions[-1] - positions[-2]
    return table
