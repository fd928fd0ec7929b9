"""Running link prediction on a log, on request or beside a worker."""
