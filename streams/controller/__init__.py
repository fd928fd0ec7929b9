"""The stream processor that decides what to train, and which version bots serve."""
