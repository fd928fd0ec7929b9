"""A `pliant` command with a bug: `python -m benchmarks.robustness.planted_bugs PLACE run ...`.

Each bug raises for anything that holds `MARK`, and only after it has changed the processor's state.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

MARK = "poison"
PLACES = {
    "intake": "processors.ingest:validate_event",
    "versioner": "processors.graph_versioner:GraphVersioner._extend",
    "transcriber": "processors.sessionizer:_turn",
    "scorer": "processors.dialogue_joiner:DialogueJoiner._join",
    "scorer's timer": "processors.dialogue_joiner:to_episode",
    "steward": "controller.episodes:_store_example",
    "trainer": "trainer.datasets:DatasetBuilder.mask",
}


def plant(place: str, assign: Callable[[Any, str, Any], None] = setattr) -> None:
    module, _, path = PLACES[place].partition(":")
    owner, _, name = path.rpartition(".")
    holder: Any = import_module(f"pliant.streams.{module}")
    holder = getattr(holder, owner) if owner else holder
    sound = getattr(holder, name)

    def broken(*arguments: Any) -> Any:
        result = sound(*arguments)
        if place == "steward":  # a generator, whose first argument holds all the examples
            result, arguments = list(result), arguments[1:]
        if MARK in repr(arguments):
            raise TypeError(f"a bug in the {place}")
        return result

    assign(holder, name, broken)


if __name__ == "__main__":
    from pliant.adapters.cli.main import main

    plant(sys.argv.pop(1))
    main()
