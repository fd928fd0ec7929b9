"""Finding the numbers, amounts and dates in a question."""
