"""How far from fair is one routine, at least and at most?"""
