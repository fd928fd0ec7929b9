"""A made-up graph in which some relations follow from others."""

import random

import numpy as np

from pliant.models.link_prediction.sparse_graph import Web

_CHANCE = random.Random(0)
PEOPLE = [f"Person {n}" for n in range(90)]
COUNTRY = {f"Town {n}": f"Country {n % 9}" for n in range(27)}
SEAT = {f"Firm {n}": f"Town {n}" for n in range(18)}
BORN = {each: _CHANCE.choice(list(COUNTRY)) for each in PEOPLE}
EMPLOYER = {each: _CHANCE.choice(list(SEAT)) for each in PEOPLE}
CITIZEN = {each: COUNTRY[town] for each, town in BORN.items()}

FACTS = [
    (subject, relation, object_)
    for relation, pairs in {
        "country": COUNTRY,
        "seat": SEAT,
        "birthplace": BORN,
        "employer": EMPLOYER,
        "language": {f"Country {n}": f"Tongue {n}" for n in range(9)},
        "home": {each: SEAT[firm] for each, firm in EMPLOYER.items()},
        "speaks": {each: country.replace("Country", "Tongue") for each, country in CITIZEN.items()},
    }.items()
    for subject, object_ in pairs.items()
]
ARRIVAL = [(each, "citizenship", CITIZEN[each]) for each in PEOPLE[:5]]


def web_of(facts, **options):
    names = sorted({end for subject, _, object_ in facts for end in (subject, object_)})
    labels = list(dict.fromkeys(relation for _, relation, _ in facts))
    numbered = np.array([(names.index(s), labels.index(r), names.index(o)) for s, r, o in facts])
    return Web(numbered, names, labels, np.zeros((len(names), 0), np.float32), **options)
