"""The stream processors, the logs that they run on, and the clients that read those logs."""
