"""Stock replies: choosing one from a dialogue's history, and when a person should choose."""
