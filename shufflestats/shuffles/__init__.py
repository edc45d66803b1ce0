"""The models, one family a file, and their composition. Importing this registers them all."""

# isort: off
# `shufflestats models` lists the families in this order.
from shufflestats.shuffles.computer import (
    ComparatorSort,
    FisherYates,
    ModuloBias,
    NaiveSwap,
    Sattolo,
)
from shufflestats.shuffles.riffles import ClumpyRiffle, Riffle
from shufflestats.shuffles.weaves import Mash, PacketRiffle, Thorp
from shufflestats.shuffles.human import HumanRiffle
from shufflestats.shuffles.human_mash import HumanMash
from shufflestats.shuffles.packets import Hindu, Overhand, RunningCuts
from shufflestats.shuffles.strips import Box, Run, Strip
from shufflestats.shuffles.cuts import Bury, Cut, Reverse
from shufflestats.shuffles.dealing import Pile, Shelf
from shufflestats.shuffles.wash import Wash
from shufflestats.shuffles.single import RandomToTop, RandomTransposition, TopToRandom
from shufflestats.shuffles.perfect import AntiFaro, DownUnder, Faro, Milk, Monge
from shufflestats.shuffles.procedures import Casino, Split
from shufflestats.shuffles.plug import Plug
from shufflestats.shuffles.marry import Marry
from shufflestats.shuffles.stepladder import Stepladder
from shufflestats.shuffles.replay import Replay

# isort: on
from shufflestats.shuffles.base import Shuffle
from shufflestats.shuffles.notation import parse

__all__ = [
    "AntiFaro",
    "Box",
    "Bury",
    "Casino",
    "ClumpyRiffle",
    "ComparatorSort",
    "Cut",
    "DownUnder",
    "Faro",
    "FisherYates",
    "Hindu",
    "HumanMash",
    "HumanRiffle",
    "Marry",
    "Mash",
    "Milk",
    "ModuloBias",
    "Monge",
    "NaiveSwap",
    "Overhand",
    "PacketRiffle",
    "Pile",
    "Plug",
    "RandomToTop",
    "RandomTransposition",
    "Replay",
    "Reverse",
    "Riffle",
    "Run",
    "RunningCuts",
    "Sattolo",
    "Shelf",
    "Shuffle",
    "Split",
    "Stepladder",
    "Strip",
    "Thorp",
    "TopToRandom",
    "Wash",
    "parse",
]
