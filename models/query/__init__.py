"""The typed query: its definition, its executor, and its forms as JSON and SPARQL."""
