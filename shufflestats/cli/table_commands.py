"""The commands of ``shufflestats play``."""

import re
from collections.abc import Callable

from shufflestats.cards.drawing import face
from shufflestats.cards.scoring import GAMES
from shufflestats.cards.table import Table, is_seated
from shufflestats.cards.table_text import last_laid_text, new_deck_text, values_text
from shufflestats.core.errors import ShuffleStatsError, shown, suggestion
from shufflestats.core.layout import as_text, counted
from shufflestats.shuffles import parse

_HELP = f"""\
new [DECK] [decks=N] [jokers=N]  Collect all the cards, and open a deck. Settings not given stay.
shuffle [ROUTINE]                Shuffle what is not yet dealt: fairly, or as in riffle*7, cut.
add NAME NAME...                 Seat people. If a name has spaces, end each with a comma.
remove NAME                      Let someone leave; their hand goes under the deck.
deal N [to NAME]                 Deal N cards to everybody, or to one person.
show [NAME]                      Show the hands side by side with their values, or one hand.
lay NAME CARD CARD...            Lay cards from a hand down on the table.
values GAME, or A=11 Joker=50    Set what cards are worth. Games:
                                 {", ".join(GAMES)}.
help, quit"""
_COMMAS = re.compile("[,\uff0c\u3001\u060c]")  # Latin, full-width, ideographic and Arabic.
_SETTING = re.compile(r"([^=,]+?)\s*=\s*([^\s,=]+)[\s,]*")
_DECK_SETTING = re.compile(r"\b(decks|jokers)\s*=\s*(\S*)", re.IGNORECASE)
_COMMENT = re.compile(r"(^|\s)#(\s.*)?$|^#.*")
_LONG_CARD_NAME = re.compile(r"\S+ of \S+|\S+", re.IGNORECASE)
_MOST_PACKS_MEANT = 8
_DEAL = re.compile(r"(\S+)(?:\s+cards?\b)?(?:\s+each$|\s+to\b(?=\s))?\s*(.*)", re.IGNORECASE)


class TableCommands:
    """Reads lines of text as moves at a `Table`."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._commands: dict[str, Callable[[str], str]] = {
            "new": self._new,
            "shuffle": self._shuffle,
            "add": self._add,
            "remove": self._remove,
            "deal": self._deal,
            "show": self._show,
            "lay": self._lay,
            "values": self._values,
            "help": lambda _: _HELP,
        }

    def run(self, line: str) -> str | None:
        """Do what `line` says, and return the answer; None means quit."""
        word, _, rest = _COMMENT.sub("", " ".join(line.split())).partition(" ")
        word = "help" if word == "?" else word.lower()
        if word in ("quit", "exit", "q"):
            return None
        if not word:
            return ""
        if word not in self._commands:
            offer = suggestion(word, [*self._commands, "quit"], "Type help for the list.")
            raise ShuffleStatsError(f"unknown command {shown(word)}.{offer}")
        return self._commands[word](rest)

    def deck_is_ready(self) -> str:
        """Return what to say of a new deck."""
        return new_deck_text(self.table)

    def _new(self, text: str) -> str:
        counts = {
            name.lower(): _integer(name, count) for name, count in _DECK_SETTING.findall(text)
        }
        deck = _without("deck", _DECK_SETTING.sub("", text).strip())
        if deck.isdecimal() and len(deck) == 1 and int(deck) <= _MOST_PACKS_MEANT:
            raise ShuffleStatsError(f"write decks={deck} for packs, or 1x{deck} for numbered cards")
        self.table.new_deck(deck or None, **counts)
        return self.deck_is_ready()

    def _shuffle(self, text: str) -> str:
        if text.isdecimal():
            raise ShuffleStatsError(f"say which shuffle, as in: shuffle riffle*{text}")
        routine = parse(_without("deck", text) or "builtin_fisher_yates")
        self.table.shuffle(routine)
        return as_text([f"Shuffled {counted(len(self.table.deck), 'card')}: {routine}."])

    def _add(self, text: str) -> str:
        names = [_without("and", name) for name in _listed(_without("people", text))]
        names = [name for name in names if name]
        if not names:
            raise ShuffleStatsError("say who, as in: add Ana Bo")
        self.table.add_people(names)
        return self._who_is_here()

    def _remove(self, text: str) -> str:
        self.table.remove_person(text)
        return self._who_is_here()

    def _who_is_here(self) -> str:
        people = ", ".join(self.table.people) or "nobody"
        return as_text([f"At the table: {people}."])

    def _deal(self, text: str) -> str:
        if not (parts := _DEAL.fullmatch(text)):
            raise ShuffleStatsError("say how many cards, as in: deal 5, or: deal 2 to Ana")
        dealt = self.table.deal(_integer("the number of cards", parts[1]), parts[2] or None)
        lines = [f"{name}: {' '.join(map(face, cards))}" for name, cards in dealt.items()]
        lines.append(f"{counted(len(self.table.deck), 'card')} left.")
        return as_text(["\n".join(lines)])

    def _show(self, text: str) -> str:
        if text.lower() in ("", "cards", "hands", "table") and text not in self.table.people:
            return str(self.table)
        return self.table.show(text)

    def _lay(self, text: str) -> str:
        words = text.split()
        if len(words) < 2:
            raise ShuffleStatsError("say who lays down what, as in: lay Ana 7H 8H 9H")
        # A name may have spaces, so take as many words as make one.
        openings = (" ".join(words[:size]) for size in range(len(words) - 1, 0, -1))
        name = next((one for one in openings if is_seated(self.table, one.rstrip(":,"))), words[0])
        rest = text[len(name) :].strip()
        cards = _listed(rest) if _COMMAS.search(rest) else _LONG_CARD_NAME.findall(rest)
        self.table.lay_down(name.rstrip(":,"), cards)
        return as_text([last_laid_text(self.table)])

    def _values(self, text: str) -> str:
        if "=" not in text:
            if text:
                self.table.set_values(text.replace(" ", "_"))
        elif _SETTING.sub("", text):
            raise ShuffleStatsError("write values as in: values A=11 hearts=1 Joker=50")
        else:
            pairs = _SETTING.findall(text)
            self.table.set_values({key: _integer(f"the value of {key}", n) for key, n in pairs})
        return as_text([values_text(self.table)])


def _listed(text: str) -> list[str]:
    """Part a list at its commas or, if it has none, at its spaces."""
    items = _COMMAS.split(text) if _COMMAS.search(text) else text.split()
    return [item.strip() for item in items if item.strip()]


def _without(word: str, text: str) -> str:
    """Drop the second word of a command that people may spell out, as in "new deck"."""
    first, _, rest = text.partition(" ")
    return rest if first.lower() == word else text


def _integer(what: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise ShuffleStatsError(f"{what} must be a whole number, not {shown(text)}") from None
