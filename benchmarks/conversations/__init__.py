"""Conversations, and learning that does no harm: `make bench-conversations DATA=folder`."""
