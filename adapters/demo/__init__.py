"""`pliant demo`: the whole learning loop, on a made-up bicycle shop."""
