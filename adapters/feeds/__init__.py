"""Translating other systems' events into Pliant's. `registry.py` says how to add a format."""
