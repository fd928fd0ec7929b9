"""The settings of link prediction. docs/reference/settings.md explains each key."""

from typing import Annotated

from msgspec import Meta, Struct

from pliant.models.policy.rule_policy import Share

MIN_RELATION_FACTS = 2
COLD_START_FACTS = 32
"""A relation with at most this many facts counts as new, and is taken to lack most of its facts."""

Count = Annotated[int, Meta(ge=1, le=10_000_000)]


class ProposalSettings(Struct, frozen=True, forbid_unknown_fields=True):
    on_new_relation: bool = False
    folder: str | None = None
    model: Annotated[str, Meta(min_length=1)] = "sentence-transformers/all-MiniLM-L6-v2"
    layers: Count = 3
    device: str = "cpu"
    training_facts: Count = 4000
    hub_degree: Count = 300
    subjects: Count = 100
    least_belief: Share = 0.1
    believed_above: Share = 0.92
    missing_share: Annotated[float, Meta(gt=0, le=10)] = 0.05
    reranks: bool = False
