"""The explorer for notebooks. It shows what the studies return, and computes no statistic.

``import shufflestats`` runs this file, so it imports nothing.
"""
