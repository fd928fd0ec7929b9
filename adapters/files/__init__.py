"""Reading users' files: graphs, questions, stock replies and dialogue corpora."""
