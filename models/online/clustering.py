"""Grouping questions that seem to ask the same thing."""

import numpy as np

from pliant.models.embeddings import Vectors


def group_alike(features: Vectors, likeness: float) -> list[list[int]]:
    """Cluster unit vectors of shape (questions, width) greedily, and return each group's indices.

    A group's leader comes first, and is the ungrouped question with the most ungrouped neighbours.
    Every member has a cosine of at least `likeness` to its leader, so a decision about the leader
    is safe for all. The largest group comes first.
    """
    alike = features @ features.T >= likeness
    np.fill_diagonal(alike, True)
    ungrouped, neighbours, groups = np.ones(len(features), bool), alike.sum(axis=1), []
    while ungrouped.any():
        leader = int(np.where(ungrouped, neighbours, -1).argmax())
        members = np.flatnonzero(alike[leader] & ungrouped)
        groups.append([leader, *(place for place in members.tolist() if place != leader)])
        ungrouped[members] = False
        neighbours -= alike[members].sum(axis=0)
    return groups
