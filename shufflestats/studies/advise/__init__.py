"""What is the best routine for a game in so many seconds, or the quickest that is enough?"""
