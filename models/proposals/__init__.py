"""Proposing the facts that a graph lacks, each with the paths that speak for it."""
