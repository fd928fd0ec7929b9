"""Each task's state in online learning: its examples, quotas, refit pace and drift."""
