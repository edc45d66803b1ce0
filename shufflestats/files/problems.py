"""What is wrong with a bad record, and what bad records have in common."""

from collections import Counter, defaultdict

import numpy as np
from scipy import special

from shufflestats.core.errors import shown
from shufflestats.core.layout import counted, listing, plural
from shufflestats.files.contents import BY_CHANCE, Contents
from shufflestats.files.doubts import FEWEST_WITH_A_CAUSE
from shufflestats.files.sizes import NEAR
from shufflestats.files.spelling import is_number, tidy
from shufflestats.files.titles import columns_flag
from shufflestats.stats.replacement import mean_surplus

# Hands from two decks repeat a card half as often as picks with replacement, and slips far less.
_SHOE_RATE = 0.4


def problem_with(names: list[str], foreign: list[str], contents: Contents) -> str:
    """Describe a record that holds some `names` of the deck, and some `foreign` cells."""
    held = Counter(names)
    surplus = []
    missing = []
    for name, copies in Counter(contents.deck).items():
        if held[name] > copies and not contents.with_replacement:
            times = "twice" if held[name] == 2 else f"{held[name]:,} times"
            surplus.append(
                f"{name} {times}" + (f" (the deck has {copies:,})" if copies > 1 else "")
            )
        elif held[name] < copies and contents.is_whole:
            missing.append(f"{copies - held[name]:,} × {name}" if copies > 1 else name)
    problems = [listing(surplus)] if surplus else []
    if missing:
        problems.append(f"{listing(missing)} missing")
    if foreign:
        place = f"a symbol of these {plural(contents.weave)}" if contents.symbols else "in the deck"
        problems.append(f"{listing(list(map(shown, dict.fromkeys(foreign))))} not {place}")
    size = len(names) + len(foreign)
    if size != contents.size and not contents.is_whole and not (contents.is_ragged and problems):
        problems.append(f"{counted(size, 'card')}, not {contents.size:,}")
    return ", ".join(problems)


def advice_on(names: list[str], contents: Contents, is_deck_given: bool) -> str:
    """Return the flag to try if the reading, and not the record, may be at fault."""
    if contents.symbols:
        is_other_deck = abs(len(names) - contents.size) > NEAR * contents.size
        return (
            " If decks of several sizes are meant, fit takes --model human_mash."
            if is_other_deck
            else ""
        )
    if contents.is_whole:
        has_copies = len(set(contents.deck)) < contents.size
        return " If these are only hands, give --deck." if has_copies and not is_deck_given else ""
    if len(set(names)) < len(names) and not is_deck_given and contents.deck:
        return " If they come from a shoe, give --deck, such as 6x52."
    if len(names) != contents.size and not contents.is_ragged:
        return " If the hands differ in length, give --layout hands."
    return ""


class Faults:
    """Counts what is wrong with the bad records, to tell slips from faults with one cause."""

    def __init__(self, contents: Contents, columns: tuple[int, ...]) -> None:
        self._contents = contents
        self._columns = columns
        self._deck = Counter(contents.deck)
        self._records = 0
        self._repeating = 0
        self._beyond: list[int] = []
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, names: list[str]) -> None:
        """Count the faults of a bad record, given all its names in their order."""
        held = Counter(names)
        extra = set(held - self._deck) if self._deck else set()
        foreign = extra - self._deck.keys()
        self._records += 1
        self._repeating += extra != foreign
        self._beyond += sorted(int(name) for name in map(tidy, foreign) if is_number(name))[-1:]
        self._counts["foreign"].update(foreign)
        self._counts["length"][str(len(names))] += 1
        if self._contents.is_whole:
            self._counts["missing"].update(set(self._deck - held))
            self._counts["surplus"].update(extra - foreign)
        else:
            self._counts["place"].update(str(at) for at, name in enumerate(names) if name in extra)

    def shared_cause(self, good: int) -> str:
        """Return the cause that the bad records share and its remedy, or nothing for slips."""
        contents = self._contents
        if self._records < FEWEST_WITH_A_CAUSE or contents.symbols:
            return ""
        n = len(self._deck)
        ((length, count),) = self._counts["length"].most_common(1)
        is_near = abs(int(length) - contents.size) <= NEAR * contents.size * contents.is_whole
        if self._is_usual(count) and not (is_near or contents.is_ragged):
            remedy = "Read each size apart" if contents.is_whole else "Give --layout hands"
            return f"have {counted(int(length), 'card')}. {remedy}"
        highest = max(self._beyond, default=0)
        is_larger = contents.vocabulary == "number" and not (contents.is_whole or self._repeating)
        if is_larger and self._is_usual(len(self._beyond)) and n < highest + 1 < 2 * n:
            deck = highest + (contents.deck[0] == "0")
            return f"hold numbers that the deck lacks. Give --deck {deck}"
        if place := self._standing_out("place", contents.size):
            return self._remedy_at(int(place))
        if name := self._standing_out("foreign", n + 1):
            return f"hold {shown(name)}. Correct that, or give a --deck that has it"
        for fault, verb in (("missing", "lack"), ("surplus", "repeat")):
            if name := self._standing_out(fault, n):
                return f"{verb} {name}. Correct that, or give the --deck that was used"
        if not good and self._is_usual(count) and int(length) < contents.size:
            return f"have {counted(int(length), 'card')}. If that is meant, give --sample {length}"
        if self._repeating >= FEWEST_WITH_A_CAUSE and not contents.is_whole:
            copies = np.array(list(self._deck.values()))
            chance = -np.expm1(-mean_surplus(np.array([contents.size]), copies)[0])
            if self._repeating > _SHOE_RATE * chance * (good + self._records):
                return (
                    "repeat a card, as hands from a shoe do. Give --deck, such as 6x52, or one "
                    "deck if its cards are put back; or --columns, if some are from another deck"
                )
        return ""

    def _remedy_at(self, place: int) -> str:
        columns = list(self._columns)
        if place >= len(columns):
            return f"go wrong at card {place + 1}. If that is from another drum, remove it"
        column = columns.pop(place) + 1
        if place not in (0, len(columns)):
            return f"go wrong in column {column}. Correct it, or leave it out"
        return f"go wrong in column {column}. If it holds no cards, give {columns_flag(columns)}"

    def _is_usual(self, count: int) -> bool:
        return count >= max(FEWEST_WITH_A_CAUSE, self._records / 2)

    def _standing_out(self, fault: str, choices: int) -> str:
        """Return the card or column that has a fault too often for slips that fall at random."""
        counts = self._counts[fault]
        name, count = counts.most_common(1)[0] if counts else ("", 0)
        share = min(counts.total() / self._records / choices, 1)
        chance = choices * special.bdtrc(count - 1, self._records, share)
        return name if count >= FEWEST_WITH_A_CAUSE and chance < BY_CHANCE else ""
