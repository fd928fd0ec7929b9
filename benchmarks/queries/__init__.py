"""The query parser against its targets: `make bench-questions DATA=folder`."""
