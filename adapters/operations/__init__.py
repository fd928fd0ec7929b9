"""Operators' actions that the command line and the console share."""
