"""Finding the records among rows of cells: propose, verify, refuse.

`cleaning` takes off comments and labels. `frames` proposes which cells of a line are cards, and
`groups` which lines make one record. `choice` has `files.contents` verify each proposal, takes the
best, and refuses a tie. Only the first rows are looked at; the rest are read as they come.
"""
