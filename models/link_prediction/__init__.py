"""Link prediction: finding facts that the graph lacks.

A query (subject, relation, ?) passes through these stages, which `predict.py` joins:

1. `features.py` picks 100 candidates, with features from `path_rules.py`, neighbours and names.
2. `ranker.py` scores the candidates, and the best eight go on.
3. If a setting asks for it, `reranker.py` scores those again, with a language model.
4. `calibration.py` turns each score into the log-odds that the fact is true.
5. `decisions.py` shifts the log-odds by what people have confirmed and rejected.
"""
