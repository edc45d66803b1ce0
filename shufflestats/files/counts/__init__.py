"""Tables of counts, as programs, blog posts and bug reports print them.

`text` splits lines into cells, and `grid` finds the block of like lines among them. `proposals`
offers each way to take counts from a block, `proof` accepts or refuses one, and `reader` chooses.
`detection` tells counts from records where no layout is given.
"""

from shufflestats.files.counts.detection import proved_counts
from shufflestats.files.counts.reader import read_counts
from shufflestats.files.counts.text import text_of, whole_lines

__all__ = ["proved_counts", "read_counts", "text_of", "whole_lines"]
