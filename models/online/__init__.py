"""Each task's state in online learning: its examples, user quotas and pace of refits."""
