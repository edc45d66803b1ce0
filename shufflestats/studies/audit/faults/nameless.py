"""Common faults that have no name. They are simulated as rivals to those that have.

A named fault can fit decks that one of these made, if the bias is faint or the deck is small.
"""

from collections.abc import Iterator

import numpy as np

from shufflestats.engine.batch import Decks
from shufflestats.features.draws import mirrored
from shufflestats.shuffles.notation import parse_built_in
from shufflestats.studies.audit.faults.fault import Fault, repeated

# The noise added to each position before sorting, as shares of the deck.
_SPREADS = (1 / 8, 1 / 4, 1 / 2, 1, 2)
# In a larger deck, the other rivals are like no named fault.
_MOST_CARDS_FOR_ALL_RIVALS = 15


def _rivals(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    n = new.shape[1]
    for noise in (rng.normal(size=new.shape), rng.gumbel(size=new.shape)):
        # With Gumbel noise, the sort is a draw by weights.
        for spread in _SPREADS:
            yield np.argsort(new - n * spread * noise).astype(new.dtype)
        yield np.argsort(n * noise - new).astype(new.dtype)  # The last cards are the favourites.
    yield from repeated("top_to_random", [2 * n, 3 * n], new, rng)
    if n > _MOST_CARDS_FOR_ALL_RIVALS:
        return
    yield new[:, ::-1].copy()
    yield new
    yield from repeated("cut(any)", [1], new, rng)
    fair = parse_built_in("fisher_yates").apply(new, rng)
    yield fair[fair[:, 0] != 0]  # The top card must move.
    moved = list(repeated("random_to_top", [1, 2, n // 2 + 1, n, 2 * n], new, rng))
    yield from moved
    yield from map(mirrored, moved)


NAMELESS = Fault(
    name="unknown",
    explanation="A shuffle that is skipped at times, or that only disturbs the order.",
    remedy="Use your language's own shuffle.",
    simulator=_rivals,
    comes_in_a_share=True,
)
