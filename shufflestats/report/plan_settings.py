"""The deck, start, game and seconds of a plan's table, which takes what it lacks from the top."""

from shufflestats.games.presets import parse_game
from shufflestats.games.seconds import Stopwatch
from shufflestats.games.start import parse_start
from shufflestats.report.plan_decks import PlanDecks
from shufflestats.report.plan_table import PlanTable
from shufflestats.studies.setting import USUAL_DECK, Setting


def settings_of(table: PlanTable, top: PlanTable, decks: PlanDecks) -> list[Setting]:
    """Return the setting of a table for each of its decks."""

    def holder(key: str) -> PlanTable:
        return table if key in table.values else top

    game = holder("game").get("game", parse_game)
    start = holder("start").get("start", parse_start)
    holder("move_seconds").get("move_seconds", Stopwatch.of)
    move_seconds = holder("move_seconds").values.get("move_seconds")
    has_deck = not {"deck", "decks", "groups"}.isdisjoint({*table.values, *top.values})
    specs = decks.of_plan(top) if table is top else decks.of_table(table, decks.of_plan(top))
    settings = []
    for deck in specs if has_deck else [USUAL_DECK]:
        if game is not None:
            with holder("game").at("game"):
                Setting.of(deck, "builtin_fixed", game).battery(None)
        key = "game" if start is None else "start"
        with holder(key).at(key):
            settings.append(Setting.of(deck, start, game, move_seconds))
    return settings
