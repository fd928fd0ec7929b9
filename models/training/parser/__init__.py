"""Pre-training the query parser, and adapting it to one graph."""
