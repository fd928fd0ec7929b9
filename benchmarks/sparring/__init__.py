"""The benchmark of adversarial training: `make bench-sparring`."""
