"""A routine's total variation distance from a fair shuffle, and what follows from it.

`assessment`, `curve` and `ranking` hold the results as plain data. A `Meter` makes them: that of
`whole_deck` or that of `reading_meter`. Every other file is one method of bounding a distance.
"""
