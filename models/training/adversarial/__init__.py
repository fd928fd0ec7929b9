"""Adversarial training of the dialogue policy (`pliant spar`)."""
