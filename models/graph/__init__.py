"""The versioned knowledge graph: facts, their validity, the schema and entity linking."""
