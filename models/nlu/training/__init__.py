"""Training the query parser, and adapting it to one graph. These modules need PyTorch."""
