"""Readers that turn public task-oriented dialogue corpora into domains of stock replies."""
