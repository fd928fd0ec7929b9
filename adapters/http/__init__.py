"""The HTTP API and the web console, which `pliant serve` runs."""
