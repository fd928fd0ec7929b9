"""Adversarial training of the dialogue policy (`pliant spar`).

An adversarial user learns to ask in ways that the bot fails on, and the bot's policy learns to
cope, both by PPO. A separate scripted user measures the result. Start at `training_loop`.
"""
