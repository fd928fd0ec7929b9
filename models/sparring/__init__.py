"""Hardening the head against a simulated user who learns to be difficult."""
