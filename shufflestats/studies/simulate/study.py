"""`simulate`: shuffle many decks, and return them all."""

import numpy as np

from shufflestats.cards.spec import DeckSpec
from shufflestats.engine.batch import Decks, index_dtype
from shufflestats.engine.runner import Chunk, Runner, checked_workers
from shufflestats.engine.streams import resolve_seed
from shufflestats.games.start import start_for
from shufflestats.sampler import Sampler, require_room_for_decks
from shufflestats.shuffles import parse
from shufflestats.studies.common.request import takes
from shufflestats.studies.simulate.request import SimulateRequest


@takes(SimulateRequest)
def simulate(request: SimulateRequest) -> Decks:
    """Shuffle many decks, each from the start.

    Parameters
    ----------
    routine : str or Shuffle
        What to do to each deck, such as ``"riffle*7, cut"``.
    trials : int, default 10,000
        How many decks.
    deck : int, str, list of names or DeckSpec, default 52
        The deck; see `DeckSpec.parse`.
    rng : int, SeedSequence or Generator, optional
        A seed gives the same decks on either back end and with any number of workers.
    workers : int, optional
        How many threads; by default, one for each core.
    start : str or Start, optional
        How the deck lies before each trial, such as ``"woven"`` or ``"tricks"``. It is drawn anew
        each time. By default it is the order of `deck`.

    Returns
    -------
    ndarray of shape (trials, n)
        ``decks[t, p]`` is the position in `deck` of the card now at position ``p``, and 0 is the
        top. The type is the smallest unsigned one that fits, so convert before you subtract.

    Raises
    ------
    ShuffleStatsError
        For bad input, or if the array would take more than half of the machine's memory.

    Examples
    --------
    >>> import shufflestats as ss
    >>> decks = ss.simulate("faro(out)", trials=2)
    >>> decks[:, :4]
    array([[ 0, 26,  1, 27],
           [ 0, 26,  1, 27]], dtype=uint8)
    >>> ss.DeckSpec.parse(52).names[decks[0, :4]].tolist()
    ['AH', 'KD', '2H', 'QD']
    """
    shuffle = parse(request.routine)
    spec = DeckSpec.parse(request.deck)
    n = len(spec)
    trials = request.trials
    workers = checked_workers(request.workers)
    require_room_for_decks(trials, n, "Simulate fewer, or use analyze, which keeps only tallies.")
    sampler = Sampler.prepare(shuffle, spec, start_for(request.start, spec))
    decks = np.empty((trials, n), dtype=index_dtype(n))

    def fill(chunk: Chunk) -> None:
        decks[chunk.start : chunk.start + chunk.trials] = sampler(chunk).faces

    runner = Runner(trials, resolve_seed(request.rng), workers)
    runner.total(fill, lambda *_: None, n, str(shuffle))
    return decks
