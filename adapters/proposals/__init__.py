"""Fact proposals on a live log: the model on disk, a run, and the worker that runs it."""
