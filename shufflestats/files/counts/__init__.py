"""Tables of counts, as programs, blog posts and bug reports print them.

`text` splits lines into cells, and `grid` finds the block of like lines among them. `proposals`
offers each way to take counts from a block, `proof` accepts or refuses one, and `reader` chooses.
"""

from shufflestats.files.counts.reader import look_like_counts, read_counts
from shufflestats.files.counts.text import whole_lines

__all__ = ["look_like_counts", "read_counts", "whole_lines"]
