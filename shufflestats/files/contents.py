"""What a good record holds: worked out from the first records, unless the user says."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import median_high, median_low

from shufflestats.cards.names import CODES, are_labels, read_card, would_merge
from shufflestats.cards.orders import ORDERS
from shufflestats.cards.spec import DeckSpec
from shufflestats.core.errors import shown
from shufflestats.core.layout import listing, plural
from shufflestats.core.limits import MAX_CARDS
from shufflestats.files.majority import agreement, commonest, most
from shufflestats.files.source import Options, Origin
from shufflestats.files.spelling import Vocabulary, folded, is_number, spelled, vocabulary_of

# A record this nearly whole is a deck with cards missing, not a hand.
_NEARLY_WHOLE = 0.9
# If no more hands than this share have another length, they are slips.
_MOST_SLIPS = 0.05
# Once each card is due this often, one that never comes is not in the deck.
_DUE = 12
_NEW_PLACE = {code: place for place, code in enumerate(ORDERS["new"])}
# In separate cells, any other two symbols are more likely two kinds of card.
_RIFFLE_SYMBOLS = ({"0", "1"}, {"1", "2"}, {"l", "r"}, {"a", "b"}, {"b", "t"})


@dataclass(frozen=True)
class Contents:
    """The deck in its starting order (empty if unknown), and how many cards a record has."""

    deck: tuple[str, ...]
    size: int
    vocabulary: Vocabulary
    order_known: bool = False
    symbols: tuple[str, ...] = ()
    note: str = ""
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Whether hands may have any length, of which `size` is the commonest.
    is_ragged: bool = False
    with_replacement: bool = False
    # What a string of the `symbols` is a record of.
    weave: str = "riffle"

    @property
    def is_whole(self) -> bool:
        """Whether each record is the whole deck."""
        return self.size == len(self.deck) and not (self.is_ragged or self.with_replacement)

    def with_groups_of(self, spec: DeckSpec) -> "Contents":
        """Return these contents with the groups and the notes of the spec that they spell."""
        pairs = list(zip(spec.names.tolist(), self.deck, strict=True))
        groups = {
            group: tuple(dict.fromkeys(card for name, card in pairs if name in members))
            for group, members in spec.groups.items()
        }
        return replace(self, groups=groups, note=" ".join(spec.notes))


def usual_order(names: Iterable[str]) -> tuple[str, ...]:
    """Sort playing cards as in a new deck, and other names alphabetically, with 2 before 10."""

    def key(name: str) -> tuple[object, ...]:
        padded = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name)
        return _NEW_PLACE.get(name, len(CODES)), padded.casefold(), name

    return tuple(sorted(names, key=key))


def vocabulary_in(records: Sequence[list[str]], options: Options) -> Vocabulary:
    """Tell how records write their cards. Some that look like playing cards are only labels."""
    vocabulary = vocabulary_of(cell for record in records for cell in record)
    if vocabulary != "playing":
        return vocabulary
    names = [list(filter(None, map(folded, record))) for record in records]
    seen = Counter(name for record in names for name in record)
    if options.deck is not None:
        given = set(map(folded, options.deck.names.tolist()))
        is_named = are_labels(given) and most(name in given for name in seen.elements())
    elif options.layout != "hands" and (len(names) == 1 or agreement(names) > 0.5):
        is_named = are_labels(commonest(tuple(sorted(record)) for record in names))
    else:
        # Hands never show their whole deck, and may spell one card in two ways. But where every
        # rank is a number, 1 and 14 are two ranks.
        recurring = [name for name in seen if seen[name] > 1 and read_card(name)]
        is_named = all(re.search(r"\d", name) for name in recurring) and would_merge(recurring)
    return "name" if is_named else "playing"


def find_contents(
    records: Sequence[list[str]], vocabulary: Vocabulary, origin: Origin, options: Options
) -> Contents:
    """Return what each record should hold, given the names in the first ones."""
    lengths = sorted(map(len, records), reverse=True)
    size = commonest(lengths)
    if size > MAX_CARDS:
        raise origin.error(f"a record has {size:,} cards, and a deck may have {MAX_CARDS:,}")
    seen = Counter(name for record in records for name in record)
    pair = dict(seen.most_common(2))
    are_sides = set(map(str.casefold, pair)) in _RIFFLE_SYMBOLS and agreement(records) < 1
    are_sides &= size > 2 and sum(pair.values()) >= 0.95 * seen.total()
    if options.layout == "riffles" or (are_sides and not (options.deck or options.layout)):
        return _riffles(seen, size, origin, options)
    odd_lengths = len(lengths) - lengths.count(size)
    is_ragged = options.layout == "hands" or odd_lengths > max(_MOST_SLIPS * len(lengths), 1)
    if options.deck is not None:
        given = _given_deck(options.deck, seen, vocabulary, origin)
        # A shoe may be dealt nearly to its end, but to another depth each time.
        is_shoe = is_ragged and len(set(given.deck)) < given.size > lengths[0]
        if options.layout == "hands" or is_shoe or size < _NEARLY_WHOLE * given.size:
            return replace(given, size=min(size, given.size), is_ragged=is_ragged)
        return given
    if vocabulary == "name":
        records = _in_one_case(records, seen)
    if options.layout != "hands" and (deck := _whole_deck(records, size, vocabulary)):
        lacking = [code for code in CODES if code not in deck] if vocabulary == "playing" else []
        note = f"No deck has {listing(lacking)}." if 0 < len(lacking) < 4 else ""
        return Contents(deck, len(deck), vocabulary, vocabulary == "number", note=note)
    deck = _deck_of_hands(records, seen, vocabulary, origin)
    cards = "the 52 playing cards" if vocabulary == "playing" else f"{len(deck):,} numbered cards"
    note = f"The hands were taken to come from {cards}; --deck names another deck." if deck else ""
    return Contents(deck, size, vocabulary, vocabulary == "number", note=note, is_ragged=is_ragged)


def _riffles(seen: Counter[str], size: int, origin: Origin, options: Options) -> Contents:
    counts = Counter(name.upper() for name in seen.elements())
    symbols = sorted(name for name, _ in counts.most_common(2))
    if len(symbols) < 2 or sum(counts[symbol] for symbol in symbols) < 0.9 * counts.total():
        raise origin.error(f"a riffle has two symbols, and here are {listing(sorted(counts))}")
    if (top := options.top_symbol) is not None:
        if top.upper() not in symbols:
            raise origin.error(f"the symbols are {' and '.join(symbols)}, not {shown(top)}")
        symbols.sort(key=top.upper().__ne__)
    end = "bottom" if options.bottom_first else "top"
    note = (
        f"{plural(options.weave).capitalize()} were read from the {end} of the deck, "
        f"with {symbols[0]} as the top packet (see --bottom-first and --top-symbol)."
    )
    return Contents((), size, "name", True, tuple(symbols), note, weave=options.weave)


def _numbered(seen: Counter[str], n: int) -> tuple[str, ...]:
    """Return the numbers of `n` cards, from 0 or from 1 as the records have them."""
    first = 0 if seen["0"] > seen[str(n)] else 1
    return tuple(map(str, range(first, first + n)))


def _given_deck(
    spec: DeckSpec, seen: Counter[str], vocabulary: Vocabulary, origin: Origin
) -> Contents:
    """Return the whole of a user's deck, spelled as the records spell it."""
    names = spec.names.tolist()
    if vocabulary == "playing" and would_merge(map(str.casefold, names)):
        raise origin.error(
            f"it was read as playing cards, so cannot tell apart all those of {shown(str(spec))}"
        )
    deck = tuple(spelled(name, vocabulary) for name in names)
    positions = _numbered(seen, len(deck))
    if vocabulary == "number" and sum(map(seen.__getitem__, positions)) > sum(
        seen[name] for name in set(deck)
    ):
        deck = positions
    if set(map(folded, deck)).isdisjoint(map(folded, seen)):
        examples = listing([shown(name) for name, _ in seen.most_common(3)])
        raise origin.error(f"its cards ({examples}) are not those of the deck {shown(str(spec))}")
    return Contents(deck, len(deck), vocabulary, True).with_groups_of(spec)


def _in_one_case(records: Sequence[list[str]], seen: Counter[str]) -> Sequence[list[str]]:
    """Respell Land as land, unless the records agree as they are: a and A may be two cards."""
    spellings = {folded(name): name for name, _ in reversed(seen.most_common())}
    respelled = [[spellings[folded(name)] for name in record] for record in records]
    return respelled if agreement(respelled) > agreement(records) else records


def _whole_deck(records: Sequence[list[str]], size: int, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Return the deck that each record is, but for slips; or nothing if they are hands."""
    if agreement(records) > 0.5 or (agreement(records) == 0.5 and len(records) <= 4):
        return usual_order(commonest(tuple(sorted(record)) for record in records))
    counts = [Counter(record) for record in records]
    seen = set().union(*counts)
    usual = {name: median_low(record[name] for record in counts) for name in seen}
    if not any(len(record) >= _NEARLY_WHOLE * record.total() for record in counts):
        deck = list(Counter(usual).elements())  # Cards repeat: a shoe, or kinds.
        is_close = len(records) == 1 or (size >= 40 and len(deck) >= 0.98 * size)
        return usual_order(deck) if is_close else ()
    if vocabulary == "playing":
        others = Counter({name: usual[name] for name in seen if name not in _NEW_PLACE})
        deck = [*CODES, *(others.elements() if size > len(CODES) else ())]
    elif vocabulary == "number":
        highest = median_low(max(map(int, filter(is_number, one)), default=0) for one in records)
        first = 0 if most("0" in record for record in counts) else 1
        deck = list(map(str, range(first, min(max(highest + 1, size + first), 2 * size + 2))))
    else:
        deck = [name for name in seen if median_high(name in record for record in counts)]
        deck = deck if len(seen) <= 1.5 * size else []
    return usual_order(deck) if deck and size >= _NEARLY_WHOLE * len(deck) else ()


def _deck_of_hands(
    records: Sequence[list[str]], seen: Counter[str], vocabulary: Vocabulary, origin: Origin
) -> tuple[str, ...]:
    """Return the deck that hands come from, or nothing if only the user can know."""
    if vocabulary == "playing":
        ranks = {code[:-1] for code in CODES}
        lacking = ranks - {name[:-1] for name in seen}
        if lacking and seen.total() >= 2 * _DUE * len(ranks):
            raise origin.error(
                f"no hand has a {listing(sorted(lacking))}, so the deck is unclear. Give --deck"
            )
        return ORDERS["new"]
    frequent = {name for name, count in seen.items() if count > 1}
    is_distinct = most(len(set(record)) == len(record) for record in records)
    if vocabulary == "number" and is_distinct and seen.total() >= _DUE * len(seen):
        deck = _numbered(seen, len(frequent))
        return deck if set(deck) == frequent else ()
    return ()
