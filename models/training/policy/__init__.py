"""Training the neural dialogue policy (the head) on simulated replays of logged dialogues.

`user_goals` describes a dialogue, `meta_tasks` groups the goals, `simulation` turns each goal into
states with Q-values, and `fomaml` meta-trains on those. `train` is the entry point.
"""
