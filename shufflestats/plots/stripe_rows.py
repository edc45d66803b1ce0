"""The names of the rows of stripes, for their picture and their text. It needs no matplotlib."""

# The key of the stripes' last row, in their table and in stored reports.
FAIR_ROW = "a fair deck"


def row_label(key: str) -> str:
    """Return what a reader is shown for a row of stripes. The fair row is a draw, not an ideal."""
    return "one random deck" if key == FAIR_ROW else key
