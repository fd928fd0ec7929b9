"""Running a query on whole columns, for when following facts one by one would take too long.

The result is that of `Executor`, which defines the meaning of a query. A property test compares
the two. `cells` compares and ranks a column, `groups` aggregates one, and `scan` runs the query.
"""
