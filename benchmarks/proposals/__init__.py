"""Link prediction, few-shot relations and beliefs: `make bench-proposals`."""
