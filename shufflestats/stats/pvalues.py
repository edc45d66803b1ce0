"""How a p-value is written."""

SMALLEST_SHOWN = 1e-12


def pvalue_text(pvalue: float) -> str:
    """Return "p = 0.31", or "p < 1e-12" where more digits would mean nothing."""
    if pvalue < SMALLEST_SHOWN:
        return f"p < {SMALLEST_SHOWN:g}"
    return f"p = {pvalue:.2g}"
