"""`track`: find the cards that are asked for, and follow them through a routine."""

import operator
import re
from collections.abc import Sequence
from typing import Any

from shufflestats.cards.card import Card
from shufflestats.cards.names import card_code
from shufflestats.cards.spec import DeckSpec, cards_of, has_repeats
from shufflestats.core.arrays import Ints
from shufflestats.core.errors import ShuffleStatsError, shown, suggestion
from shufflestats.core.values import is_whole, whole_number
from shufflestats.engine.runner import Chunk, Runner, checked_workers
from shufflestats.engine.streams import resolve_seed
from shufflestats.exact.faros import shortest_faros
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Faro, parse
from shufflestats.shuffles.base import chain
from shufflestats.shuffles.simplify import Folded
from shufflestats.studies.common.request import takes
from shufflestats.studies.common.run import model_fields, run_fields
from shufflestats.studies.track.request import USUAL_WITHIN, TrackRequest
from shufflestats.studies.track.result import SlugTracking, Tracking, labels_of
from shufflestats.studies.track.tables import (
    cards_tally,
    distances_table,
    follow_table,
    positions_table,
    slug_tally,
    steps_table,
    stretches_table,
)

_RANGE = re.compile(r"\s*(-?[0-9]{1,9})\s*\.\.\s*(-?[0-9]{1,9})\s*")


@takes(TrackRequest)
def track(request: TrackRequest) -> Tracking:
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
    card, routine, to = request.card, request.routine, request.to
    spec = DeckSpec.parse(request.deck)
    n = len(spec)
    others = [one for one in (request.other, request.target) if one is not None]
    slug = _slug_of(card, spec)
    if slug is not None and (others or to is not None):
        raise ShuffleStatsError("a slug is followed by itself, through a routine")
    if request.within is not None and not others:
        raise ShuffleStatsError("within needs a key card and a target")
    within = request.within or USUAL_WITHIN
    starts = list(slug or [])
    for one in () if slug else (card, *others):
        starts.append(_start_of(one, spec, taken=starts))
    if routine is not None and to is None:
        shuffle = parse(routine)
    elif routine is None and to is not None:
        faros = shortest_faros(starts[0], _index("to", to, n), n)
        shuffle = chain(faros or [Faro() * 0])
    else:
        raise ShuffleStatsError("give either a routine, or a position to faro the card to")
    sampler = Sampler.prepare(shuffle, spec)
    is_fixed = isinstance(sampler.routine, Folded)
    trials = 1 if is_fixed else request.trials
    runner = Runner(trials, resolve_seed(request.rng), checked_workers(request.workers))
    names = tuple(spec.names[starts].tolist())
    fields = run_fields(spec, runner) | model_fields(shuffle)
    fields |= {"routine": str(shuffle), "names": names, "starts": tuple(starts)}
    if slug is not None:
        return _track_slug(slug, sampler, runner, fields)

    def tally(chunk: Chunk) -> Ints:
        return cards_tally(sampler(chunk).order, starts, within)

    counts = runner.total(tally, operator.add, n, str(shuffle))
    ends: list[Any] = [positions_table(row[:n]) for row in counts[: len(starts)]]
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
        steps=steps_table(shuffle, starts, n) if is_fixed else None,
        table=ends[0],
        other_table=ends[1],
        target_table=ends[2],
        distances=distances_table(counts[-2], n) if others else None,
    )


def _track_slug(slug: range, sampler: Sampler, runner: Runner, fields: dict[str, Any]) -> Tracking:
    def tally(chunk: Chunk) -> Ints:
        return slug_tally(sampler(chunk).order, slug)

    counts = runner.total(tally, operator.add, sampler.n, str(sampler.written))
    return SlugTracking(
        **fields,
        steps=None,
        table=positions_table(counts[0, :-1]),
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
    """Turn a user's position, where 1 is the top and -1 the bottom, into an index from 0."""
    place = whole_number(what, position, -n, n)
    if place == 0:
        raise ShuffleStatsError(f"{what} counts from 1 at the top, or from -1 at the bottom")
    return place - 1 if place > 0 else n + place


def _start_of(card: object, spec: DeckSpec, taken: Sequence[int]) -> int:
    """Return the starting index of a card: that of its topmost copy that is not among `taken`."""
    if is_whole(card):
        places = [_index("a card's position", card, len(spec))]
    else:
        code = (card if isinstance(card, Card) else Card.named(str(card))).code
        codes = [held.code for held in cards_of(spec)]
        if isinstance(card, str) and code not in codes:
            code = card_code(card) or code
        places = [place for place, held in enumerate(codes) if held == code]
        if not places and code.removeprefix("-").isdecimal():
            return _start_of(int(code), spec, taken)
        if not places:
            offer = suggestion(code, codes, "Give up to three cards, and then one quoted routine.")
            raise ShuffleStatsError(f"{shown(code)} is not in the deck.{offer}")
    if set(places) <= set(taken):
        raise ShuffleStatsError("two of the cards to track are the same card")
    return next(place for place in places if place not in taken)
