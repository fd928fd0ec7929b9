"""Link prediction: its ranks, its calibration, and new relations. Run `make bench-proposals`."""
