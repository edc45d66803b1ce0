"""Orders of the 52 playing cards, top first: those with names, and those that loops build."""

from itertools import permutations, product

from shufflestats.cards.names import RANK_CODES, SUIT_LETTERS
from shufflestats.core.values import canonical_name


def _suits(rising: str, falling: str = "") -> tuple[str, ...]:
    """Return the `rising` suits from ace to king, then the `falling` ones from king to ace."""
    up = [rank + suit for suit in rising for rank in RANK_CODES]
    down = [rank + suit for suit in falling for rank in reversed(RANK_CODES)]
    return (*up, *down)


def _cycle(ranks: str) -> tuple[str, ...]:
    """Return a stack that repeats 13 ranks, while the suits go clubs, hearts, spades, diamonds."""
    return tuple(rank + suit for rank, suit in zip(ranks.split() * 4, "CHSD" * 13, strict=True))


# Juan Tamariz's memorized stack.
_MNEMONICA = """
    4C 2H 7D 3C 4H 6D AS 5H 9S 2S QH 3D QC 8H 6S 5S 9H KC 2D JH 3S 8S 6H 10C 5D KD
    2C 3H 8D 5C KS JD 8C 10S KH JC 7S 10H AD 4S 7H 4D AC 9C JS QD 7C QS 10D 6C AH 9D
"""
# Simon Aronson's.
_ARONSON = """
    JS KC 5C 2H 9S AS 3H 6C 8D AC 10S 5H 2D KD 7D 8C 3S AD 7S 5S QD AH 8S 3D 7H QH
    5D 7C 4H KH 4D 10D JC JH 10C JD 4S 10H 6H 3C 2S 9H KS 6S 4C 8H 9C QS 6D QC 2C 9D
"""

ORDERS = {
    "new": _suits("HC", "DS"),
    "sorted": _suits("CDHS"),
    "fournier": _suits("SH", "DC"),
    "si_stebbins": _cycle("A 4 7 10 K 3 6 9 Q 2 5 8 J"),
    "eight_kings": _cycle("8 K 3 10 2 7 9 5 Q 4 A 6 J"),
    "mnemonica": tuple(_MNEMONICA.split()),
    "aronson": tuple(_ARONSON.split()),
}
ALIASES = {"52": "new", "new_deck_order": "new"}


def order_named(text: str) -> tuple[str, ...] | None:
    """Return the cards of the order that has this name, if one has."""
    word = canonical_name("_".join(text.split()))
    return ORDERS.get(ALIASES.get(word, word))


def loop_orders() -> dict[str, tuple[str, ...]]:
    """Return each order that two loops over ranks and suits can build, under its description.

    Either loop is the outer one, the suits come in any order, and the ranks rise or fall with aces
    low or high. So each order's reverse, which dealing from the other end gives, is here too.
    """
    aces_high = (*RANK_CODES[1:], RANK_CODES[0])
    rank_orders = (RANK_CODES, aces_high, RANK_CODES[::-1], aces_high[::-1])
    orders = {}
    for suits, ranks in product(permutations(SUIT_LETTERS), rank_orders):
        runs = ", ".join(f"{ranks[0]}{suit} to {ranks[-1]}{suit}" for suit in suits)
        orders[runs] = tuple(rank + suit for suit in suits for rank in ranks)
        by_rank = tuple(rank + suit for rank in ranks for suit in suits)
        orders[f"{' '.join(by_rank[:5])} ... {by_rank[-1]}"] = by_rank
    return orders
