"""How good are one person's own shuffles?

`steps` sorts what was recorded into riffles and overhand shuffles. `riffles` and `packets` fit
those, and `curves` simulates the fit. `replays` takes over where no model fits, and `people` sets
several people side by side; both get their ranges from `pair_chain`.
"""
