"""Builds the shipped query parser: its training questions, word vectors and weights."""
