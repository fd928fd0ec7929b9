"""The typed query, its executor, and its translation to SPARQL."""
