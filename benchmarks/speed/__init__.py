"""Speed and size, beside what users would pick instead: `make bench-speed DATA=folder`."""
