"""Safe releases against their targets: `make bench-release DATA=folder`."""
