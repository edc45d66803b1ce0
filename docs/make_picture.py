"""Draw the README's picture. Run it with ``make pictures``."""

import math
from pathlib import Path

import matplotlib.pyplot as plt

import shufflestats as ss
from shufflestats.plots.kinds import draw_kind

ROUTINES = ["riffle*12", "riffle*7", "human_riffle*6", "mash*7"]


def main() -> None:
    """Draw the picture, in place of the old one."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(11, 2.9), layout="constrained")
    figure.get_layout_engine().set(wspace=0.06)
    ss.stripes("riffle*7", rng=1).plot(left)
    table = ss.compare(ROUTINES, rng=1).table.loc[ROUTINES]
    intervals = table.assign(lower=table["distance"], seen=math.nan, words="")
    draw_kind(right, "intervals", [intervals], {"threshold": 0.02})
    figure.savefig(Path(__file__).with_name("riffles.png"), dpi=90)


if __name__ == "__main__":
    main()
