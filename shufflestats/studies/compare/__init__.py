"""Which of several routines shuffles best?"""
