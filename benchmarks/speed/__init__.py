"""Speed and size, compared with the usual alternatives: `make bench-speed DATA=folder`."""
