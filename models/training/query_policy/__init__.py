"""Training the dialogue policy for whole queries, on simulated dialogues about many graphs."""
