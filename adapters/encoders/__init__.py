"""The sentence encoders, and loading them by name."""
