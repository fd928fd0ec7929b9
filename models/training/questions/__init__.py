"""Writing questions about a graph from model-written templates, each with its query.

The shipped parser is trained on questions about made-up graphs, and `pliant spar` writes them
about the deployment's own. `world.py` is a graph as the writers see it, and `writer.py` draws one
question. The templates and the words are in adapters/wordings.
"""
