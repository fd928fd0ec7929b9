"""Bad input, planted bugs and hostile clients: the second half of `make bench-faults`."""
