"""Stock replies in a domain that was left out: `make bench-replies`."""
