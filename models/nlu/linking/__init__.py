"""Finding the entities and text values that a question names."""
