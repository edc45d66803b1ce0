"""What is wrong with a bad record, in words."""

from collections import Counter

from shufflestats.core.errors import shown
from shufflestats.core.layout import counted, listing, plural
from shufflestats.files.contents import Contents
from shufflestats.files.sizes import NEAR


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
        return " Give --deck: a shoe such as 6x52, or one deck if its cards are put back."
    if len(names) != contents.size and not contents.is_ragged:
        return " If the hands differ in length, give --layout hands."
    return ""
