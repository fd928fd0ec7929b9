"""The stream processors, the logs that they run on, and the clients that read those logs.

Input events pass through `processors` to the `controller`, which has the `trainer` fit models and
publishes versions. A `runtime` worker runs them on a `log`, which is `embedded` or `kafka`.
"""
