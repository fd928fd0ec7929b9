"""Meta-training the response selector, and fitting it to one domain."""
