"""Log output, Prometheus metrics and health checks."""
