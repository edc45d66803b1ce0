"""How good are one person's own shuffles?

`steps` sorts what was recorded into riffles and overhand shuffles. `riffles` and `packets` fit
those, and `curves` simulates the fit.
"""
