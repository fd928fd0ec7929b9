"""Runs the controller's training jobs. This is the only part of `streams` that needs PyTorch."""
