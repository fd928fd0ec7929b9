"""The interface that both logs implement, its topics, and producers for it."""
