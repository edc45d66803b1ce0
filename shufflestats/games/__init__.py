"""Starting orders, game presets, and the seconds that a move takes.

Importing this registers the built-in starts.
"""

from shufflestats.games import sorted_starts, trick_starts  # noqa: F401
