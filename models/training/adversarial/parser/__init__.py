"""Adversarial training of the query parser, on questions that are written from the graph alone.

`user.py` writes the questions, and `rounds.py` trains the user and the parser in turn.
"""
