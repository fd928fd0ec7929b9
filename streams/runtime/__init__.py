"""The worker, which runs processors over partitions on either log."""
