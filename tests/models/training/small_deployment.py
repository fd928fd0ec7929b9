"""A deployment that is just large enough for adversarial training."""

from itertools import product

from pliant.adapters.demo.simulated_user import Need
from pliant.adapters.training.run import load_trainer
from pliant.streams.client.admin import read_controller
from tests.harness.processor_driver import add

RELATIONS = ("price", "weight", "colour", "maker")
NAMES = [
    " ".join(pair)
    for pair in product(
        ("Alder", "Birch", "Cedar", "Maple", "Willow"),
        ("Roadster", "Tourer", "Cruiser", "Climber", "Sprinter", "<b>Folder</b>"),
    )
]


def needs(wording):
    return [
        Need(wording.format(relation, name), name, name, relation, frozenset([f"some {relation}"]))
        for name, relation in product(NAMES, RELATIONS)
    ]


def fill_log(system):
    named = [{"op": "entity", "entity": n, "name": n, "aliases": [n[::-1]]} for n in NAMES[::3]]
    system.send_graph(*named, *(add(n, r, f"some {r}") for n, r in product(NAMES, RELATIONS)))
    system.send_dialogues(needs("what is the {} of {}"))
    system.send_dialogues(needs("tell me the {} of {}"), "more-")
    system.settle()


def inputs_of(system):
    job = read_controller(system.log).training_data()
    trainer, live = load_trainer(system.log, job, system.settings)
    return trainer.inputs(job, live)
