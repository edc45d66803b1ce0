"""What does a routine do to one deck, step by step?"""
