"""The decks of a plan: specs, decklists beside the plan, and their groups."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from shufflestats.cards.groups import names_in
from shufflestats.cards.spec import DeckSpec, deck_from, listed_deck
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import MAX_PLAN_CARDS, MAX_PLAN_DECKS, MAX_PLAN_GROUPING
from shufflestats.report.plan_limits import require_at_most
from shufflestats.report.plan_table import PlanTable, as_list

_USUAL_DECK = 52


def as_plan_value(deck: DeckSpec) -> str | dict[str, Any]:
    """Return a deck as a plan can hold it, with no need of any file."""
    if not deck.groups and not deck._is_decklist:
        return deck._text
    groups = {name: list(members) for name, members in deck.groups.items()}
    return {"decklist" if deck._is_decklist else "cards": deck._text, "groups": groups}


@dataclass
class PlanDecks:
    """Reads each deck of a plan once. The paths of decklists are relative to `folder`."""

    folder: Path
    _known: dict[str, DeckSpec] = field(default_factory=dict)
    _with_groups: dict[tuple[int, str], DeckSpec] = field(default_factory=dict)
    _cards: int = 0
    _grouping: int = 0

    def of_plan(self, top: PlanTable) -> list[DeckSpec]:
        """Return the decks of the whole plan."""
        read = self._reader(top)
        decks = top.each("decks", read) or [top.get("deck", read)]
        return [self._grouped(top, deck or self._read(_USUAL_DECK)) for deck in decks]

    def of_table(self, table: PlanTable, usual: list[DeckSpec]) -> list[DeckSpec]:
        """Return a table's own deck, or else the `usual` ones, with the table's groups."""
        read = self._reader(table)
        decks = [table.get("deck", read)] if "deck" in table.values else usual
        with table.at("groups"):
            if "groups" in table.values and not decks:
                raise ShuffleStatsError("it needs deck beside it, to say which cards there are")
        return [self._grouped(table, deck) for deck in decks]

    def stored(self, values: Mapping[str, Any], studies: Collection[str] = ()) -> dict[str, Any]:
        """Return a checked plan with each decklist's cards in place of its path.

        The keys of `studies` hold its tables.
        """
        stored = dict(values)
        store = partial(self._stored_deck, without=stored.pop("without", None))
        for key, value in values.items():
            if key == "deck":
                stored[key] = store(value)
            elif key == "decks":
                stored[key] = list(map(store, value))
            elif key in studies:
                is_lone = isinstance(value, dict)
                stored[key] = self.stored(value) if is_lone else list(map(self.stored, value))
        return stored

    @property
    def notes(self) -> list[str]:
        """What was left out of the decklists that have been read."""
        return [note for deck in self._known.values() for note in deck.notes]

    def _stored_deck(self, value: object, without: object) -> object:
        deck = self._read(value, without)
        return as_plan_value(deck) if deck._is_decklist or without else value

    def _reader(self, table: PlanTable) -> Callable[[object], DeckSpec]:
        with table.at("without"):
            if "without" in table.values and {"deck", "decks"}.isdisjoint(table.values):
                raise ShuffleStatsError("it needs deck beside it, to say which cards there are")
        return partial(self._read, without=table.values.get("without"))

    def _read(self, value: object, without: object = None) -> DeckSpec:
        if isinstance(value, dict):
            return self._group(self._cards_of_table(value, without), value.get("groups"))
        return self._once(repr((value, without)), lambda: deck_from(value, self.folder, without))

    def _once(self, key: str, make: Callable[[], DeckSpec]) -> DeckSpec:
        """Return the deck known by `key`, made and counted against the limits if it is new."""
        if key not in self._known:
            require_at_most(MAX_PLAN_DECKS, len(self._known) + 1, "decks")
            self._known[key] = make()
            self._cards += len(self._known[key])
            require_at_most(MAX_PLAN_CARDS, self._cards, "cards in all its decks")
        return self._known[key]

    def _grouped(self, table: PlanTable, deck: DeckSpec) -> DeckSpec:
        grouped: DeckSpec = table.get("groups", partial(self._group, deck), deck)
        return grouped

    def _group(self, deck: DeckSpec, groups: Any) -> DeckSpec:
        key = (id(deck), repr(groups))  # Every deck is kept, so no two share an id.
        if key not in self._with_groups:
            self._grouping += len(deck) * _names_in(groups)
            require_at_most(MAX_PLAN_GROUPING, self._grouping, "names in groups × cards")
            self._with_groups[key] = DeckSpec.parse(deck, groups)
        return self._with_groups[key]

    def _cards_of_table(self, table: Mapping[str, Any], without: object) -> DeckSpec:
        keys = table.keys() - {"groups", "without"}
        both = [*names_in("without", table.get("without", [])), *names_in("without", without or [])]
        if keys == {"cards"}:
            return self._read(table["cards"], both or None)
        # A stored decklist stays one, so that "land" is never taken for a word of "Land Tax".
        if keys == {"decklist"}:
            cards = self._read(table["decklist"], both or None)
            return self._once(f"decklist {id(cards)}", lambda: listed_deck(cards.names.tolist()))
        raise ShuffleStatsError(
            "a deck as a table has the key cards, and may have groups and without"
        )


def _names_in(groups: object) -> int:
    """Return how many names some groups list. Each is looked for among all the cards."""
    if not isinstance(groups, dict):
        return 0
    return sum(str(one).count(";") + 1 for group in groups.values() for one in as_list(group))
