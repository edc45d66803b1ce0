"""Groups: one name, such as "land", for several different cards of a deck."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from shufflestats.cards.card import Card
from shufflestats.cards.names import codes_called
from shufflestats.core.errors import ShuffleStatsError, shown, suggestion
from shufflestats.core.values import plain_name

# Each group's name, with the different names of its cards in the deck's order.
Groups: TypeAlias = Mapping[str, tuple[str, ...]]
GroupsLike: TypeAlias = Mapping[str, str | Iterable[object]]

# Each is folded and singular.
CARD_TYPES = frozenset(
    (
        *("land", "spell", "creature", "instant", "sorcery", "artifact", "enchantment"),
        *("planeswalker", "battle", "pokemon", "trainer", "energy", "monster", "trap"),
    )
)
_ACCENTS = re.compile("[\u0300-\u036f]")


@lru_cache(maxsize=2**14)
def folded(name: str) -> str:
    """Return a name without what people type in several ways: case, accents and slashes."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("\u2019", "'"))
    return " ".join(re.sub("/+", " / ", _ACCENTS.sub("", letters)).split())


def singular(heading: str) -> str:
    """Return a heading folded and without its English plural, so that "Lands" is "land"."""
    word = folded(heading)
    if word.endswith("ies"):
        return word.removesuffix("ies") + "y"
    return word.removesuffix("s") if len(word) > 2 else word


def group_called(name: str, groups: Groups) -> str | None:
    """Return the group that `name` spells most nearly, if it spells only one."""
    for spelling in (str, folded, singular):
        found = [group for group in groups if spelling(group) == spelling(name)]
        if len(found) == 1:
            return found[0]
    return None


def with_groups(given: object, cards: Sequence[Card], known: Groups) -> Groups:
    """Return the `known` groups of a deck and a user's, which replace any of the same name."""
    if not isinstance(given, Mapping):
        raise ShuffleStatsError(
            f"groups are names with their cards, such as {{'land': ['Island']}}, not {shown(given)}"
        )
    by_spelling = {card._spelling: card for card in cards}
    added: dict[str, tuple[str, ...]] = {}
    for key, members in given.items():
        name = plain_name("a group's name", key)
        codes = set()
        for member in names_in(f"the group {shown(name)}", members):
            codes |= _codes_of(member, name, by_spelling, {**known, **added})
        if not codes:
            raise ShuffleStatsError(f"the group {shown(name)} has no cards")
        namesake = Card.named(name)
        if namesake in cards and codes != {namesake.code}:
            raise ShuffleStatsError(
                f"the group {shown(name)} has the name of a card in the deck; give it another"
            )
        added[name] = tuple(one for one, card in by_spelling.items() if card.code in codes)
    replaced = set(map(singular, added))
    return {name: known[name] for name in known if singular(name) not in replaced} | added


def names_in(what: str, given: object) -> list[str]:
    """Return some names that are given as a list, or as text with semicolons between them."""
    if isinstance(given, str):
        given = [name for name in given.split(";") if name.strip()]
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise ShuffleStatsError(f"{what} is a list of names, not {shown(given)}")
    return [
        one.code if isinstance(one, Card) else plain_name(f"a name in {what}", one) for one in given
    ]


def _codes_of(member: str, group: str, cards: Mapping[str, Card], known: Groups) -> set[str]:
    """Return the cards that a member of a group stands for: one, a rank, a suit or a group."""
    if code := code_called(member, list(cards.values())):
        return {code}
    if other := group_called(member, known):
        return {cards[name].code for name in known[other]}
    if codes := {card.code for card in cards.values()} & codes_called(member):
        return codes
    offer = suggestion(member, cards)
    if "," in member:
        offer += " Put ; between the names."
    raise ShuffleStatsError(
        f"the group {shown(group)} names {shown(member)}, which is not in the deck.{offer}"
    )


def code_called(name: str, cards: Sequence[Card]) -> str | None:
    """Return the one card that `name` spells, perhaps loosely or by one of its faces."""
    wanted = Card.named(name)
    if wanted in cards:
        return wanted.code
    # A semicolon parts names, so a comma stands for one that is within a name.
    loosely = folded(name).replace(";", ",")
    whole = {card.code: folded(card.code).replace(";", ",") for card in cards}
    found = [code for code in whole if loosely == whole[code]] or [
        code for code in whole if loosely in whole[code].split(" / ")
    ]
    return found[0] if len(found) == 1 else None
