"""A made-up graph in which some relations follow from others."""

import random

import numpy as np

from pliant.models.link_prediction.sparse_graph import SparseGraph

_RNG = random.Random(0)
PEOPLE = [f"Person {n}" for n in range(90)]
COUNTRY = {f"Town {n}": f"Country {n % 9}" for n in range(27)}
SEAT = {f"Firm {n}": f"Town {n}" for n in range(18)}
BORN = {person: _RNG.choice(list(COUNTRY)) for person in PEOPLE}
EMPLOYER = {person: _RNG.choice(list(SEAT)) for person in PEOPLE}
CITIZEN = {person: COUNTRY[town] for person, town in BORN.items()}

FACTS = [
    (subject, relation, object_)
    for relation, pairs in {
        "country": COUNTRY,
        "seat": SEAT,
        "birthplace": BORN,
        "employer": EMPLOYER,
        "language": {f"Country {n}": f"Tongue {n}" for n in range(9)},
        "home": {person: SEAT[firm] for person, firm in EMPLOYER.items()},
        "speaks": {
            person: country.replace("Country", "Tongue") for person, country in CITIZEN.items()
        },
    }.items()
    for subject, object_ in pairs.items()
]
ARRIVAL = [(person, "citizenship", CITIZEN[person]) for person in PEOPLE[:5]]


def graph_of(facts, **options):
    names = sorted({end for subject, _, object_ in facts for end in (subject, object_)})
    labels = list(dict.fromkeys(relation for _, relation, _ in facts))
    numbered = np.array([(names.index(s), labels.index(r), names.index(o)) for s, r, o in facts])
    return SparseGraph(numbered, names, labels, np.zeros((len(names), 0), np.float32), **options)
