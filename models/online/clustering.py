"""Grouping questions that seem to ask the same thing."""

import numpy as np

from pliant.models.embeddings import Vectors


def group_alike(features: Vectors, likeness: float) -> list[list[int]]:
    """The places of each group's questions, largest group first and its most typical in front.

    Every member is close to the first, so that a decision about that one is safe for all.
    """
    alike = features @ features.T >= likeness
    np.fill_diagonal(alike, True)
    free, neighbours, groups = np.ones(len(features), bool), alike.sum(axis=1), []
    while free.any():
        leader = int(np.where(free, neighbours, -1).argmax())
        members = np.flatnonzero(alike[leader] & free)
        groups.append([leader, *(place for place in members.tolist() if place != leader)])
        free[members] = False
        neighbours -= alike[members].sum(axis=0)
    return groups
