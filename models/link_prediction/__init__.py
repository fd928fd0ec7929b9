"""Link prediction: finding facts that the graph lacks.

A query (subject, relation, ?) passes through four stages, which `predict.py` joins:

1. `features.py` picks 100 candidates, with features from `path_rules.py`, neighbours and names.
2. `ranker.py` scores the candidates, and `shortlists.py` keeps the best eight.
3. `cross_encoder.py` reads each of the eight as text, with the paths that support it.
4. `calibrator.py` combines all scores into the probability that the fact is true.
"""
