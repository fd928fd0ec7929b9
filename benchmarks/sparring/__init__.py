"""`make bench-sparring`."""
