# The public interface. Type checkers read this file, and `lazy_loader` loads each name from it.

from . import exact as exact, testing as testing
from .analyzers.base import Analyzer as Analyzer
from .cards.card import Card as Card
from .cards.deck import Deck as Deck
from .cards.poker import poker_category as poker_category
from .cards.spec import DeckSpec as DeckSpec
from .cards.table import Table as Table
from .core.errors import (
    InvalidCardError as InvalidCardError,
    NoClosedFormError as NoClosedFormError,
    ShuffleStatsError as ShuffleStatsError,
    ShuffleStatsWarning as ShuffleStatsWarning,
)
from .core.version import __version__ as __version__
from .explore.launch import explore as explore
from .files.programs import read_command as read_command
from .files.read import read_decks as read_decks
from .files.records import Records as Records
from .games.start import Start as Start
from .report.stored import Report as Report, load as load
from .report.write import write_report as write_report
from .shuffles import (
    AntiFaro as AntiFaro,
    Box as Box,
    Bury as Bury,
    Casino as Casino,
    ClumpyRiffle as ClumpyRiffle,
    ComparatorSort as ComparatorSort,
    Cut as Cut,
    DownUnder as DownUnder,
    Faro as Faro,
    FisherYates as FisherYates,
    Hindu as Hindu,
    HumanMash as HumanMash,
    HumanRiffle as HumanRiffle,
    Marry as Marry,
    Mash as Mash,
    Milk as Milk,
    ModuloBias as ModuloBias,
    Monge as Monge,
    NaiveSwap as NaiveSwap,
    Overhand as Overhand,
    PacketRiffle as PacketRiffle,
    Pile as Pile,
    Plug as Plug,
    RandomToTop as RandomToTop,
    RandomTransposition as RandomTransposition,
    Replay as Replay,
    Reverse as Reverse,
    Riffle as Riffle,
    Run as Run,
    RunningCuts as RunningCuts,
    Sattolo as Sattolo,
    Shelf as Shelf,
    Shuffle as Shuffle,
    Split as Split,
    Stepladder as Stepladder,
    Strip as Strip,
    Thorp as Thorp,
    TopToRandom as TopToRandom,
    Wash as Wash,
    parse as parse,
)
from .studies.advise.result import Advice as Advice
from .studies.advise.study import advise as advise
from .studies.analyze.result import Analysis as Analysis
from .studies.analyze.study import analyze as analyze
from .studies.audit.result import Audit as Audit
from .studies.audit.study import audit as audit
from .studies.compare.result import Comparison as Comparison
from .studies.compare.study import compare as compare
from .studies.distance.result import Distance as Distance
from .studies.distance.study import distance as distance
from .studies.fit.result import Fit as Fit, Fits as Fits
from .studies.fit.study import fit as fit
from .studies.mixing.result import Mixing as Mixing
from .studies.mixing.study import mixing as mixing
from .studies.odds.result import Odds as Odds
from .studies.odds.study import odds as odds
from .studies.simulate.study import simulate as simulate
from .studies.stripes.result import Stripes as Stripes
from .studies.stripes.study import stripes as stripes
from .studies.track.result import Tracking as Tracking
from .studies.track.study import track as track
