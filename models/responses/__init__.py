"""Response selection: choosing a stock reply from a domain's library, or handing the turn to staff.

A selector scores the replies, a deferral model scores the risk that the selector is wrong, and a
hand-off budget decides which turns go to staff. `models/training/responses` trains the two models.
"""
