"""Conducting a dialogue, and deriving rewards and labels from a finished one."""
