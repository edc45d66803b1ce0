"""Reading recorded decks, hands, riffles, deals and counts.

There is one way through. `readers` turns bytes into text, and hands it to the first reader that
recognises its syntax. Bridge and poker formats give records themselves. Any other gives rows of
cells (`containers`). `tables` proposes readings of those, `contents` verifies each on its first
records, and `doubts` refuses what fits by accident. Then `collect` checks every record.
"""
