"""`pliant spar`: its language model, its run and its report."""
