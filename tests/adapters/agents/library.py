"""What the tests of agents share, on the small graph of books."""

OPERATOR = "an-operators-token-of-enough-length"
READER = "a-readers-token-of-enough-length"
ROLES = {"reader": {"types": ["book"], "relations": ["pages"]}}
COPIES = "how many copies of Salt Roads are left?"


def lookup(entity, relation):
    return {"entities": [entity], "select": [{"path": [{"relation": relation}]}]}
