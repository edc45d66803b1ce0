"""How random is one routine?"""
