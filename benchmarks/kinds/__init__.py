"""Accuracy on the five types of question, over three public graphs."""
