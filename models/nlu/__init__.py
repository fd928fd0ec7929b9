"""The query parser, which turns a question into typed queries with probabilities."""
