"""The 52 playing cards: their numbers, their codes, and the ways people write them.

A card's number is its place in the "sorted" order: ``13 * suit + rank``, with the suits clubs,
diamonds, hearts, spades, and the ranks ace to king.

`read_card` is the one parser of card names. Some spellings that it knows could also be a name of
the user's own: "c1" may be the ace of clubs, or the first of twenty labels. Those are *doubtful*,
and are cards only where a card is asked for, or where the rest of the deck bears that out.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

JOKER = "Joker"
SUIT_LETTERS = "CDHS"
SUIT_SYMBOLS = "♣♦♥♠"
SUIT_NAMES = ("Club", "Diamond", "Heart", "Spade")
RANK_CODES = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
RANK_WORDS = (
    *("ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("jack", "queen", "king"),
)
CODES = tuple(rank + suit for suit in SUIT_LETTERS for rank in RANK_CODES)

SUIT_SPELLINGS = {
    spelling.lower(): suit
    for suit, name in enumerate(SUIT_NAMES)
    for spelling in (name, f"{name}s", SUIT_LETTERS[suit], SUIT_SYMBOLS[suit], "♧♢♡♤"[suit])
}
RANK_SPELLINGS = {
    spelling.lower(): rank
    for rank, code in enumerate(RANK_CODES)
    for spelling in (code, RANK_WORDS[rank], "T" if code == "10" else code)
}
# Other words for some ranks or suits.
_CLASSES = {"red": "dh", "black": "cs", "face": "jqk", "court": "jqk", "deuce": "2"}


# Programs write ten as 0 to keep codes short, and count ranks from 1 to 13 or from 2 to 14.
_NUMERIC_RANKS = {"0": 9, "1": 0, "11": 10, "12": 11, "13": 12, "14": 0}
_ORDINARY_WORDS = {"eighth", *(f"{word}s" for word in RANK_WORDS)}
# Phones add one of these after a suit symbol, to say whether it is drawn as an emoji.
_VARIATION_SELECTORS = dict.fromkeys((0xFE0E, 0xFE0F))
_RANK_AND_SUIT = re.compile(
    r"""(?P<first>[0-9]+|[^\W\d_]+|[♠-♧])
        (?P<gap>[\s_.-]*)(?P<of>of[\s_-]+)?
        (?P<second>[0-9]+|[^\W\d_]+|[♠-♧])""",
    re.VERBOSE,
)
_CODE = re.compile(
    "(?:{})(?:{})".format(
        "|".join(rank for rank in RANK_SPELLINGS if len(rank) <= 2),
        "|".join(suit for suit in SUIT_SPELLINGS if len(suit) == 1),
    ),
    re.IGNORECASE,
)
_NUMBERED_LABEL = re.compile(r"\D+\d+")


class SpelledCard(NamedTuple):
    """The playing card that a name spells.

    Attributes
    ----------
    number : int
        The card, from 0 to 51.
    is_doubtful : bool
        Whether the name could as well be a label, as "c1" and "heart 2" could.
    is_word : bool
        Whether it is an ordinary word that spells a card by accident, as "kings" does.
    """

    number: int
    is_doubtful: bool
    is_word: bool


@lru_cache(maxsize=2**15)
def read_card(name: str) -> SpelledCard | None:
    """Return the playing card that `name` could spell, or None if there is none."""
    text = " ".join(name.translate(_VARIATION_SELECTORS).split())
    if len(text) == 1:  # Unicode has a character for each card.
        text = unicodedata.name(text, "").partition("PLAYING CARD ")[2]
    parts = _RANK_AND_SUIT.fullmatch(text.lower())
    if parts is None:
        return None
    rank_text, suit_text = parts.group("first", "second")
    if rank_text in SUIT_SPELLINGS:
        rank_text, suit_text = suit_text, rank_text
    rank = RANK_SPELLINGS.get(rank_text, _NUMERIC_RANKS.get(rank_text))
    if rank is None or suit_text not in SUIT_SPELLINGS:
        return None
    is_code = len(rank_text) <= 2 and len(suit_text) == 1 and not parts["gap"]
    is_unmistakable = is_code or parts["of"] is not None or not suit_text.isalpha()
    is_cased_as_word = text.islower() or text.isupper() or text.istitle()
    return SpelledCard(
        number=13 * SUIT_SPELLINGS[suit_text] + rank,
        is_doubtful=rank_text in _NUMERIC_RANKS or not is_unmistakable,
        is_word=text.lower() in _ORDINARY_WORDS and is_cased_as_word,
    )


def codes_called(word: str) -> frozenset[str]:
    """Return the playing cards that a word for a rank, a suit or a colour means, if any.

    Examples
    --------
    >>> [len(codes_called(word)) for word in ("Ace", "sixes", "♥", "red", "face cards", "land")]
    [4, 4, 13, 26, 12, 0]
    """
    text = re.sub(r"[ _-]cards?$", "", word.translate(_VARIATION_SELECTORS).strip().lower())
    if text.isalpha() and len(text) > 3:  # "As" and "2s" are spades.
        text = "six" if text == "sixes" else text.removesuffix("s")
    return frozenset(
        CODES[13 * suit + rank]
        for part in _CLASSES.get(text, [text])
        for suit in range(len(SUIT_LETTERS))
        for rank in range(len(RANK_CODES))
        if SUIT_SPELLINGS.get(part) == suit or RANK_SPELLINGS.get(part) == rank
    )


def is_joker(name: str) -> bool:
    """Tell whether `name` spells the joker."""
    return name.strip().lower() == JOKER.lower()


def card_code(name: str, *, even_words: bool = False) -> str | None:
    """Return the code of the playing card or joker called `name`, where a card is asked for.

    An ordinary word, such as "kings", is a card only with `even_words`.

    Examples
    --------
    >>> [card_code(name) for name in ("Ts", "0S", "spades 10", "joker", "tens")]
    ['10S', '10S', '10S', 'Joker', None]
    """
    if is_joker(name):
        return JOKER
    reading = read_card(name)
    if reading is None or (reading.is_word and not even_words):
        return None
    return CODES[reading.number]


def joined_codes(text: str) -> list[str]:
    """Return the codes that make up a text such as "AsKh10d"; none if it holds anything else."""
    codes = _CODE.findall(text)
    return codes if "".join(codes) == text else []


def card_number(name: str) -> int | None:
    """Return the number of the playing card called `name`, where any name at all would do.

    A doubtful spelling gives None.

    Examples
    --------
    >>> [card_number(name) for name in ("10S", "Ts", "10♠", "S10", "ten_of_spades", "c1")]
    [48, 48, 48, 48, 48, None]
    """
    reading = read_card(name)
    return None if reading is None or reading.is_doubtful else reading.number


def deck_numbers(names: Sequence[str]) -> list[int | None]:
    """Return the number of each card of a deck, with None for any that is no playing card.

    Examples
    --------
    >>> deck_numbers(["0S", "AH"]), deck_numbers(["c1", "c2", "c14"])
    ([48, 26], [None, 1, None])
    """
    if not _is_playing_deck([name for name in names if not is_joker(name)]):
        return [card_number(name) for name in names]
    return [None if reading is None else reading.number for reading in map(read_card, names)]


def are_labels(names: Iterable[str]) -> bool:
    """Tell whether the doubtful names of a whole deck only look like playing cards.

    Deck specs and files both go by this.

    Examples
    --------
    >>> are_labels(["0s", "1s", "2s"]), are_labels(["S1", "H1"]), are_labels(["0s", "1h"])
    (True, True, False)
    """
    readings = _readings(names)
    if not any(reading.is_doubtful for reading in readings.values()):
        return False
    if are_labels_of_one_suit(readings) or would_merge(readings):
        return True
    is_complete = len({reading.number for reading in readings.values()}) == len(CODES)
    return not is_complete and all(_NUMBERED_LABEL.fullmatch(name) for name in readings)


def are_labels_of_one_suit(names: Iterable[str]) -> bool:
    """Tell whether some names are doubtful, and all that could be cards would share a suit."""
    readings = _readings(names).values()
    suits = {reading.number // len(RANK_CODES) for reading in readings}
    return len(suits) == 1 and any(reading.is_doubtful for reading in readings)


def would_merge(names: Iterable[str]) -> bool:
    """Tell whether a doubtful name spells the same card as another, as "c1" and "c14" do."""
    readings = _readings(names).values()
    certain = {reading.number for reading in readings if not reading.is_doubtful}
    doubtful = [reading.number for reading in readings if reading.is_doubtful]
    return len(certain.union(doubtful)) < len(certain) + len(doubtful)


def _readings(names: Iterable[str]) -> dict[str, SpelledCard]:
    """Return the reading of each different name that could be a playing card."""
    return {name: reading for name in set(names) if (reading := read_card(name))}


def _is_playing_deck(names: Sequence[str]) -> bool:
    """Tell whether the doubtful names of a spec are playing cards, and not labels or kinds."""
    readings = _readings(names)
    if len(readings) < len(set(names)) or are_labels(names):
        return False
    numbers = {reading.number for reading in readings.values()}
    if len(numbers) == len(CODES):
        return True
    has_repeats = len(numbers) < len(names)
    has_words = any(reading.is_word for reading in readings.values())
    return not (has_repeats or has_words)
