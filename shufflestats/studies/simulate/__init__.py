"""What do the shuffled decks look like?"""
