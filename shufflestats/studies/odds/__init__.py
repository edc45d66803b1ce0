"""How rare is a draw, and did it come more often than luck explains?"""
