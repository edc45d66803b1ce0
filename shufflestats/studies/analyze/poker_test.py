"""Does a `Deck`'s shuffle deal poker hands as often as it should?"""

import numpy as np

from shufflestats.analyzers.poker import Poker
from shufflestats.cards.deck import Deck
from shufflestats.cards.names import CODES
from shufflestats.cards.poker import categories
from shufflestats.cards.spec import DeckSpec
from shufflestats.core.arrays import Ints
from shufflestats.engine.progress import progress_bar
from shufflestats.engine.runner import Runner
from shufflestats.engine.streams import Purpose, resolve_seed, stream
from shufflestats.sampler import Sampler
from shufflestats.shuffles import FisherYates, parse
from shufflestats.studies.analyze.request import PokerTestRequest
from shufflestats.studies.analyze.result import Analysis, build_analysis
from shufflestats.studies.common.battery import Battery
from shufflestats.studies.common.request import takes

_HANDS_AT_ONCE = 50


@takes(PokerTestRequest)
def poker_test(request: PokerTestRequest) -> Analysis:
    """Take a fresh `Deck`, shuffle it and draw five cards, `trials` times over."""
    shuffle = FisherYates() if request.routine is None else parse(request.routine)
    spec = DeckSpec.parse(request.deck)
    poker = Poker()
    battery = Battery.choose(poker, spec)
    runner = Runner(request.trials, resolve_seed(request.rng), workers=1)
    simplified = Sampler.prepare(shuffle, spec).routine
    seeds = stream(runner.seed, Purpose.SHUFFLING)

    def hand() -> list[int]:
        cards = Deck(spec, rng=seeds).shuffle(simplified)
        return [CODES.index(cards.draw_top_card().code) for _ in range(poker.cards)]

    def tally(hands: int) -> tuple[Ints, Ints]:
        dealt = np.array([hand() for _ in range(hands)], dtype=np.uint8)
        return poker.count_hands(categories(dealt))

    total = tally(1)
    with progress_bar(runner.trials, str(shuffle)) as progress:
        for done in range(1, runner.trials, _HANDS_AT_ONCE):
            total = poker.merge(total, tally(min(_HANDS_AT_ONCE, runner.trials - done)))
            progress.update(_HANDS_AT_ONCE)
    return build_analysis(str(shuffle), shuffle, battery, [total], runner)
