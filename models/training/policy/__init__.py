"""Training the neural dialogue policy on simulated replays of logged dialogues."""
