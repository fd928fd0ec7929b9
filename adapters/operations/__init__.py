"""Operators' actions, kept apart from the command line so that the console can use them too."""
