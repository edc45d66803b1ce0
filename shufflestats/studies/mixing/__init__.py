"""How many shuffles does it take?"""
